//! A kernel over slices that safe Rust can call, and a fault that it can catch.

#![forbid(unsafe_code)]

use std::panic;

use ir_runtime::ir;

ir! {
    #[checked]
    mod kernel {
        /// The sum of `values[i]` for each `i` in `picks`.
        pub fn gather(values: &[i32], picks: &[u32]) -> i32;

        define i32 @gather(ptr %values, i64 %values.len, ptr %picks, i64 %picks.len) {
        entry:
            br label %test
        test:
            %n = phi i64 [0, %entry], [%next, %body]
            %sum = phi i32 [0, %entry], [%more, %body]
            %goes_on = icmp ult i64 %n, %picks.len
            br i1 %goes_on, label %body, label %done
        body:
            %pick.at = getelementptr inbounds i32, ptr %picks, i64 %n
            %pick = load i32, ptr %pick.at
            %index = zext i32 %pick to i64
            %value.at = getelementptr inbounds i32, ptr %values, i64 %index
            %value = load i32, ptr %value.at
            %more = add nsw i32 %sum, %value
            %next = add nuw i64 %n, 1
            br label %test
        done:
            ret i32 %sum
        }
    }
}

fn main() {
    // The messages are printed below instead.
    panic::set_hook(Box::new(|_| ()));

    let values = [10, 20, 30, i32::MAX];
    for picks in [&[0, 2, 2][..], &[1, 4], &[3, 0]] {
        match panic::catch_unwind(|| kernel::gather(&values, picks)) {
            Ok(sum) => println!("gather({picks:?}) = {sum}"),
            Err(fault) => match fault.downcast::<String>() {
                Ok(message) => println!("gather({picks:?}) panicked: {message}"),
                Err(other) => panic::resume_unwind(other),
            },
        }
    }
}
