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

ir_runtime::ir! {
    #[checked]
    mod spliced_pointer(address: *const u8) {
        pub fn read() -> u8;

        define i8 @read() {
            %byte = load i8, ptr #address
            ret i8 %byte
        }
    }
}

ir_runtime::ir! {
    #[checked]
    mod spliced_table(addresses: [*const u8; 1]) {
        pub fn read() -> u8;

        @table = constant [1 x ptr] #addresses

        define i8 @read() {
            %address = load ptr, ptr @table
            %byte = load i8, ptr %address
            ret i8 %byte
        }
    }
}

fn main() {}
