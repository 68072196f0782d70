//! The speed of compiled code.

use std::cell::RefCell;
use std::hint::black_box;

use ir_runtime::{Jit, Opt};

use crate::modules::{Data, Wrapper, survey};
use crate::race::race_calls;
use crate::report::{Target, heading};

const N: i64 = 4096;

pub fn run() {
    heading("The speed of the code, against `clang -O3 -march=native`");
    let jit = Jit::new().unwrap();
    // Both sides get the same addresses, since alignment and aliasing in the cache affect speed.
    let data = RefCell::new(Data::new());
    survey(Target::Speed(0.8), Target::Speed(0.95), |module| {
        let code = (module.compile)(&jit).unwrap();
        module.check(N, |data| code(data, N));
        let by_clang = module.by_clang;
        let peer: Wrapper = black_box(Box::new(move |data, n| data.call(by_clang, n)));
        race_calls(
            module.name,
            || code(&mut data.borrow_mut(), N),
            || peer(&mut data.borrow_mut(), N),
        )
    });
}

pub fn settled() {
    heading("The speed of the code that `Opt::Tiered` settles on, against `Opt::Default`");
    let jits = [Opt::Tiered, Opt::Default].map(|opt| Jit::builder().opt(opt).build().unwrap());
    let data = RefCell::new(Data::new());
    survey(Target::None, Target::Speed(0.95), |module| {
        let [ours, peer] = jits.each_ref().map(|jit| (module.compile)(jit).unwrap());
        jits[0].wait();
        module.check(N, |data| ours(data, N));
        race_calls(
            module.name,
            || ours(&mut data.borrow_mut(), N),
            || peer(&mut data.borrow_mut(), N),
        )
    });
}
