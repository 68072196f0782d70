ir_runtime::ir! {
    #[link_name = "first"]
    unsafe fn by_reference(values: &mut Vec<u8>) -> u8;
    #[link_name = "first"]
    unsafe fn by_value(text: String) -> u8;
    #[link_name = "only"]
    unsafe fn boxed(value: Box<u8>) -> u8;

    define i8 @first(ptr %p, i64 %len) {
        ret i8 0
    }

    define i8 @only(ptr %p) {
        ret i8 0
    }
}

ir_runtime::ir! {
    fn head(values: &Vec<u8>) -> u8;

    define i8 @head(ptr %p) {
        %byte = load i8, ptr %p
        ret i8 %byte
    }
}

fn main() {}
