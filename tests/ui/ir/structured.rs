use ir_runtime::ir;

ir! {
    define i32 @slips(i32 %n, i1 %c) {
        for i8 %i = 0 to 200 { }
        for i32 %j = 0 to %n {
            %j = add i32 %j, 2
        }
        if i1 %c { %x = add i32 %n, 1 }
        %y = add i32 %x, 1
        if i1 %c { break }
        ret i32 %y
    }
}

fn tuple(builder: &ir_runtime::inkwell::builder::Builder) -> Result<(), ir_runtime::Error> {
    ir!(builder => {
        %a, %b = rust (i32, i32) () { (1, 2, 3) }
    })
}

fn main() {}
