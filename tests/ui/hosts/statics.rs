static WIDE: u64 = 0;
static BYTES: [u8; 4] = [0; 4];

ir_runtime::ir! {
    use {BYTES, WIDE};

    @WIDE = external global i32
    @BYTES = external global i32
}

ir_runtime::ir! {
    use WIDE;

    fn read() -> u64;

    @WIDE = external constant i64

    define i64 @read() {
        %value = load i64, ptr @WIDE
        ret i64 %value
    }
}

fn main() {}
