//! Mutable globals, from several threads.

#![forbid(unsafe_code)]

use std::thread;

use crate::support::threads::on_threads;
use crate::{fault, guarded, ir};

#[test]
fn a_counter_loses_no_update() {
    ir! {
        mod counter {
            @count = global i64 0
            define i64 @next() {
                %old = load volatile i64, ptr @count
                %new = add i64 %old, 1
                store volatile i64 %new, ptr @count
                ret i64 %old
            }
        }
    }
    on_threads(4, |_| (0..50_000).for_each(|_| _ = counter::next()));
    assert_eq!(counter::next(), 200_000);
}

fn elsewhere(depth: i32) {
    thread::spawn(move || reentrant::descend(depth))
        .join()
        .unwrap();
    reentrant::descend(0);
}

ir! {
    mod reentrant {
        use super::elsewhere;

        @calls = global i32 0
        declare void @elsewhere(i32)

        define i32 @descend(i32 %depth) {
            %old = load i32, ptr @calls
            %new = add i32 %old, 1
            store i32 %new, ptr @calls
            %is_last = icmp eq i32 %depth, 0
            br i1 %is_last, label %done, label %deeper
        deeper:
            %less = sub i32 %depth, 1
            call void @elsewhere(i32 %less)
            br label %done
        done:
            %calls = load i32, ptr @calls
            ret i32 %calls
        }
    }
}

#[test]
fn a_rust_function_may_call_back_from_any_thread() {
    assert_eq!(reentrant::descend(3), 7);
}

#[test]
fn a_fault_lets_go_of_the_lock() {
    ir! {
        #[checked]
        mod tally {
            @counts = global [2 x i32] zeroinitializer
            define i32 @add(i64 %i) {
                %p = getelementptr inbounds i32, ptr @counts, i64 %i
                %old = load i32, ptr %p
                %new = add nsw i32 %old, 1
                store i32 %new, ptr %p
                ret i32 %new
            }
        }
    }
    assert_eq!(tally::add(1), 1);
    assert_eq!(guarded(|| tally::add(2)), fault("access out of bounds"));
    assert_eq!(thread::spawn(|| tally::add(1)).join().unwrap(), 2);
}

#[test]
fn a_function_may_wait_on_an_atomic_global() {
    ir! {
        mod gate {
            @open = global i32 0
            define void @pass() {
                br label %wait
            wait:
                %seen = cmpxchg ptr @open, i32 1, i32 0 seq_cst seq_cst
                %is_open = extractvalue { i32, i1 } %seen, 1
                br i1 %is_open, label %done, label %wait
            done:
                ret void
            }
            define i32 @admit() {
                %before = atomicrmw xchg ptr @open, i32 1 seq_cst
                ret i32 %before
            }
        }
    }
    let waiter = thread::spawn(gate::pass);
    thread::sleep(std::time::Duration::from_millis(50));
    assert_eq!(gate::admit(), 0);
    waiter.join().unwrap();
    assert_eq!(gate::admit(), 0);
}
