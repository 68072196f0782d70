//! The modules of `modules/`, which the build script lists, and the data that they run on.

use ir_runtime::inkwell::context::Context;
use ir_runtime::{Error, Jit, inkwell};

use crate::race::Pair;
use crate::report::{Target, line};

/// A module of more instructions is reported on its own.
const SMALL: usize = 1000;
/// The elements of each array. A kernel's `n` is at most a quarter of it.
const LENGTH: usize = 1 << 14;
const SEED: u64 = 0x9e37_79b9_7f4a_7c15;

/// What each module exports; see `modules/kernel.h`.
pub type Kernel = unsafe extern "C" fn(*const u32, *const f32, *mut u32, i64, u64) -> u64;
/// Compiled code, behind its wrapper.
pub type Wrapper = Box<dyn Fn(&mut Data, i64) -> u64>;

pub struct Module {
    pub name: &'static str,
    /// Whether it was written after the tuning.
    is_held_out: bool,
    pub build: for<'ctx> fn(&'ctx Context) -> Result<inkwell::module::Module<'ctx>, Error>,
    pub compile: fn(&Jit) -> Result<Wrapper, Error>,
    /// The same source, through `clang -O3 -march=native`.
    pub by_clang: Kernel,
}

macro_rules! modules {
    ($($name:ident: $path:tt, $is_held_out:literal;)*) => {
        $(ir_runtime::ir! {
            mod $name {
                pub unsafe fn $name(ints: *const u32, floats: *const f32, out: *mut u32, n: i64, seed: u64) -> u64;
                include $path
            }
        })*

        unsafe extern "C" {
            $(fn $name(ints: *const u32, floats: *const f32, out: *mut u32, n: i64, seed: u64) -> u64;)*
        }

        pub static MODULES: &[Module] = &[$(Module {
            name: stringify!($name),
            is_held_out: $is_held_out,
            build: |context| $name::module().build(context),
            compile: |jit| {
                let code = $name::module().compile(jit)?;
                // SAFETY: the arrays are as long as a kernel needs.
                Ok(Box::new(move |data, n| unsafe { code.$name(data.ints.as_ptr(), data.floats.as_ptr(), data.out.as_mut_ptr(), n, SEED) }))
            },
            by_clang: $name,
        }),*];
    };
}

include!(concat!(env!("OUT_DIR"), "/modules.rs"));

impl Module {
    pub fn named(name: &str) -> &'static Self {
        MODULES
            .iter()
            .find(|module| module.name == name)
            .expect("the module exists")
    }

    fn instructions(&self) -> usize {
        let context = Context::create();
        let module = (self.build)(&context).unwrap();
        let blocks = module
            .get_functions()
            .flat_map(|function| function.get_basic_blocks());
        blocks.map(|block| block.get_instructions().count()).sum()
    }

    /// Panics unless `call` gives the result and the output that clang's code does.
    pub fn check(&self, n: i64, call: impl FnOnce(&mut Data) -> u64) {
        let (mut found, mut expected) = (Data::new(), Data::new());
        assert_eq!(
            call(&mut found),
            expected.call(self.by_clang, n),
            "the result of {}",
            self.name
        );
        assert!(
            found.out == expected.out,
            "the output of {} differs",
            self.name
        );
    }
}

/// Reports `measure` for each module against `each`, and for each group against `mean`.
pub fn survey(each: Target, mean: Target, measure: impl Fn(&Module) -> Pair) {
    survey_by_size(each, [mean; 2], measure);
}

/// The same, with one target for the groups of small modules and another for those of large ones.
pub fn survey_by_size(
    each: Target,
    [small, large]: [Target; 2],
    measure: impl Fn(&Module) -> Pair,
) {
    let sized: Vec<_> = MODULES
        .iter()
        .map(|module| (module, module.instructions()))
        .collect();
    for (is_held_out, set) in [(false, "tuned on"), (true, "held out")] {
        for (is_small, class, mean) in [(true, "small", small), (false, "large", large)] {
            let mut pairs = Vec::new();
            for (module, size) in sized.iter().filter(|(module, size)| {
                module.is_held_out == is_held_out && (*size <= SMALL) == is_small
            }) {
                let pair = measure(module);
                line(&format!("  {} ({size})", module.name), pair, each);
                pairs.push(pair);
            }
            if !pairs.is_empty() {
                line(
                    &format!("geometric mean of {} {class}, {set}", pairs.len()),
                    Pair::geometric_mean(&pairs),
                    mean,
                );
            }
        }
    }
}

pub struct Data {
    pub ints: Vec<u32>,
    pub floats: Vec<f32>,
    out: Vec<u32>,
}

impl Data {
    pub fn new() -> Self {
        let mut random = fastrand::Rng::with_seed(1);
        Self {
            ints: (0..LENGTH).map(|_| random.u32(..)).collect(),
            floats: (0..LENGTH).map(|_| random.f32()).collect(),
            out: vec![0; LENGTH],
        }
    }

    pub fn call(&mut self, kernel: Kernel, n: i64) -> u64 {
        // SAFETY: the arrays are as long as a kernel needs.
        unsafe {
            kernel(
                self.ints.as_ptr(),
                self.floats.as_ptr(),
                self.out.as_mut_ptr(),
                n,
                SEED,
            )
        }
    }
}
