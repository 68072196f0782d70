//! Each form of module and fragment.

use quoted::inkwell::builder::Builder;
use quoted::inkwell::context::Context;
use quoted::inkwell::module::Module;
use quoted::inkwell::values::IntValue;
use quoted::{Error, Jit, ir};

fn halve(x: u32) -> u32 {
    x / 2
}

ir! {
    define i32 @bare(i32 %a, i32 %b) {
        %r = xor i32 %a, %b
        ret i32 %r
    }
    define { i8, double } @Pair_of(ptr %p, [2 x i64] %unused, <4 x float> %v, i1 %flag) {
        %r = load { i8, double }, ptr %p
        ret { i8, double } %r
    }
}

ir! {
    /// Signatures and a host function.
    #[checked]
    pub mod kernels {
        use super::halve;

        /// Half of one element.
        pub fn half_of(values: &[u32], index: usize) -> u32;
        pub fn clear(to: &mut u8);

        declare i32 @halve(i32)
        define i32 @half_of(ptr %values, i64 %len, i64 %index) {
            %at = getelementptr i32, ptr %values, i64 %index
            %value = load i32, ptr %at
            %r = call i32 @halve(i32 %value)
            ret i32 %r
        }
        r"define void @clear(ptr %to) { store i8 0, ptr %to  ret void }"
    }

    pub mod scale(factor: u32, offsets: &[u32]) {
        @offsets = constant [2 x i32] #offsets
        define i32 @apply(i32 %x) {
            %r = mul i32 %x, #factor
            ret i32 %r
        }
    }
}

fn sum_below<'ctx>(builder: &Builder<'ctx>, limit: IntValue<'ctx>) -> Result<IntValue<'ctx>, Error> {
    let ty = limit.get_type();
    ir!(builder => {
    before:
        br label %loop
    loop:
        %i = phi #ty [0, %before], [%next, %loop]
        %total = phi #ty [0, %before], [%sum, %loop]
        %term = rust #ty (%i) { ir!(builder => mul #ty #i, #{1 + 1})? }
        %sum = add #ty %total, %term
        %next = add #ty %i, 1
        %more = icmp ult #ty %next, #limit
        br i1 %more, label %loop, label %done
    done:
        yield %sum
    })
}

fn fragments(context: &Context) -> Result<Module<'_>, Error> {
    let (module, builder) = (context.create_module("fragments"), context.create_builder());
    let (name, ty) = ("abs", context.i32_type());
    let types = [ty];
    let callee = ir!(builder, module => declare i32 @#name(#(#types),*))?;
    let outer = ir!(builder, module => define i32 @outer(i32 %x) {
        %sum = rust i32 (%x) { sum_below(&builder, x)? }
        ret i32 %sum
    })?;
    let function = module.add_function("main", ty.fn_type(&[], false), None);
    builder.position_at_end(context.append_basic_block(function, "entry"));
    let arguments = [ty.const_int(4, false)];
    let sum = ir!(builder => call i32 #outer(#(_ #arguments),*))?;
    let both = ir!(builder => {
        %a = call i32 #callee(i32 #sum)
        %b = rust _ () { Some(sum) }
        yield? %a, %b
    })?;
    if let Some((a, b)) = both {
        ir!(builder => { %r = add i32 #a, #b  ret i32 %r })?;
    }
    Ok(module)
}

/// Uses all of the above.
///
/// # Errors
/// If something does not compile.
///
/// # Panics
/// If a result is wrong.
pub fn run() -> Result<(), Error> {
    let jit = Jit::new()?;
    assert_eq!(bare(6, 3), 5);
    assert_eq!(kernels::half_of(&[2, 8], 1), 4);
    assert_eq!(scale::module(3, &[1, 2]).compile(&jit)?.apply(5), 15);
    jit.compile(fragments(&Context::create())?)?.get::<fn() -> i32>("main")?;
    Ok(())
}
