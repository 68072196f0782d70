//! With a runtime of the user's choice, the hidden macro would put their code in its `unsafe` blocks.

#![forbid(unsafe_code)]

use ir_runtime as chosen;

ir_runtime::__private::expand! { chosen define void @f() { ret void } }

fn main() {}
