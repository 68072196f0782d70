//! A counted loop, with the attributes and loop metadata that clang would give it.

#![forbid(unsafe_code)]

use ir_runtime::{Error, Format, ir};

ir! {
    mod counting {
        // long sum = 0; for (long i = 1; i <= n; i++) sum += i * i; return sum;
        define i64 @sum_of_squares(i64 noundef %n) #0 {
        entry:
            br label %test
        test:
            %i = phi i64 [1, %entry], [%next, %body]
            %sum = phi i64 [0, %entry], [%grown, %body]
            %more = icmp sle i64 %i, %n
            br i1 %more, label %body, label %done
        body:
            %square = mul i64 %i, %i
            %grown = add i64 %sum, %square
            %next = add i64 %i, 1
            // A loop's metadata hangs on the branch that goes back.
            br label %test, !llvm.loop !0
        done:
            ret i64 %sum
        }

        attributes #0 = { nounwind memory(none) }

        // The node names itself, so that no two loops share one.
        !0 = distinct !{!0, !1}
        !1 = !{!"llvm.loop.mustprogress"}
    }
}

fn main() -> Result<(), Error> {
    println!("{}", counting::module().text(Format::Ir)?);

    for n in [0, 10, 1000] {
        println!("sum_of_squares({n}) = {}", counting::sum_of_squares(n));
    }
    Ok(())
}
