pub struct Pair {
    count: u16,
}

ir_runtime::ir! {
    mod narrow {
        use super::Pair;

        define i32 @count(ptr %pair) {
            %count = load #<Pair>.count, ptr %pair
            ret i32 %count
        }
    }
}

ir_runtime::ir! {
    #[checked]
    mod unproved {
        use super::Pair;

        pub fn count(bytes: &[u8; 1]) -> u16;

        define i16 @count(ptr %bytes) {
            %count = load #<Pair>.count, ptr %bytes
            ret i16 %count
        }
    }
}

ir_runtime::ir! {
    mod shadowed {
        use core::primitive::u8 as u32;

        define #<u32> @zero() {
            ret i32 0
        }
    }
}

fn main() {}
