//! How IR names become Rust names, and which functions get no wrapper.

use ir_runtime::ir;

ir! {
    mod odd {
        define i32 @type() { ret i32 1 }
        define i32 @gen() { ret i32 2 }
        define i32 @a.b-c() { ret i32 3 }
        define i32 @"two words"() { ret i32 4 }
        define i32 @"größe"() { ret i32 5 }
        define i32 @"3d"() { ret i32 6 }
        define i32 @Compiled() { ret i32 7 }
        define i32 @drop(i32 %self, i32 %x.y, i32 %x_y, i32 %X_Y, i32 %0, i32 %fn, i32 %None) { ret i32 %x_y }
        define weak_odr i32 @_Z4weakv() { ret i32 8 }
        define i32 @__ir_shared_type() { ret i32 9 }
    }
}

#[test]
fn names_are_respelled() {
    let plain = [
        odd::r#type(),
        odd::r#gen(),
        odd::a_b_c(),
        odd::two_words(),
        odd::größe(),
        odd::_d(),
    ];
    assert_eq!(plain, [1, 2, 3, 4, 5, 6]);
    assert_eq!(
        [odd::Compiled(), odd::_Z4weakv(), odd::__ir_shared_type()],
        [7, 8, 9]
    );
    assert_eq!(odd::drop(0, 1, 2, 3, 4, 5, 6), 2);
}

#[test]
fn a_body_that_is_available_externally_can_be_called() {
    ir! {
        pub unsafe fn elsewhere() -> i32;
        define available_externally i32 @elsewhere() { ret i32 4 }
    }
    // SAFETY: the function only returns a constant.
    assert_eq!(unsafe { elsewhere() }, 4);
}

#[test]
fn some_functions_are_built_without_a_wrapper() {
    ir! {
        mod unwrapped {
            define private void @hidden() { ret void }
            define internal void @inner() { ret void }
            define void @variadic(...) { ret void }
            define void @wide(i256 %x) { ret void }
            define void @huge([100000 x i8] %x) { ret void }
            define void @same.name() { ret void }
            define void @same_name() { ret void }
            define void @module() { ret void }
            define void @self() { ret void }
            define void @Self() { ret void }
            define void @super() { ret void }
            define void @crate() { ret void }
            define void @_() { ret void }
            define void @0() { ret void }
            define void @wrapped() { ret void }
        }
    }
    let blueprint = unwrapped::module();
    assert_eq!(
        format!("{blueprint:?}"),
        r#"Blueprint { functions: ["wrapped"], .. }"#
    );
    assert_eq!(crate::printed(&blueprint).matches("define ").count(), 15);
}

#[test]
fn a_signature_can_name_any_definition() {
    ir! {
        mod signed {
            #[link_name = "same.name"]
            pub fn dotted() -> u8;
            #[link_name = "same.name"]
            pub fn signed() -> i8;
            #[link_name = "self"]
            pub fn this() -> i32;
            pub fn inner() -> i32;
            pub fn x_y() -> u32;

            define i8 @same.name() { ret i8 -1 }
            define i32 @same_name() { ret i32 2 }
            define i32 @self() { ret i32 3 }
            define internal i32 @inner() { ret i32 4 }
            define i32 @x.y() { ret i32 5 }
        }
    }
    assert_eq!(
        (signed::dotted(), signed::signed(), signed::x_y()),
        (255, -1, 5_u32)
    );
    assert_eq!(
        [signed::same_name(), signed::this(), signed::inner()],
        [2, 3, 4]
    );
}
