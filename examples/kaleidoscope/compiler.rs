//! Compiles each function once, on its first call.
//!
//! Functions live in a namespace and call each other indirectly, so a new definition takes effect
//! in old callers.

use std::collections::hash_map::{Entry, HashMap};
use std::path::Path;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use ir_runtime::inkwell::context::Context;
use ir_runtime::inkwell::module::Module;
use ir_runtime::{Jit, Namespace, Opt};

use crate::ast::Expr;
use crate::codegen::{self, Call};
use crate::error::Result;
use crate::program::Program;
use crate::stack;

pub struct Compiler {
    names: Namespace,
    program: Mutex<Program>,
    /// The functions that compiled code may call, by symbol.
    promises: Mutex<HashMap<String, Promise>>,
}

struct Promise {
    /// The first call, which mistakes are reported at.
    call: Call,
    is_compiled: bool,
    redefinitions: usize,
}

impl Compiler {
    pub fn new(debugged: Option<&Path>) -> Result<Arc<Self>> {
        let jit = match debugged {
            Some(_) => Jit::builder().debug(true).opt(Opt::None).build()?,
            None => Jit::new()?,
        };
        let program = Program {
            debugged: debugged.map(Path::to_owned),
            ..Program::default()
        };
        Ok(Arc::new(Self {
            names: jit.namespace(),
            program: Mutex::new(program),
            promises: Mutex::default(),
        }))
    }

    pub fn program(&self) -> MutexGuard<'_, Program> {
        lock(&self.program)
    }

    /// The expression's own code is freed afterwards.
    pub fn evaluate(self: &Arc<Self>, expression: &Expr) -> Result<f64> {
        let context = Context::create();
        let (module, calls) = codegen::expression(&context, &self.program(), expression)?;
        self.promise(calls)?;
        let main = self.names.compile(module)?.get::<fn() -> f64>("main")?;
        // SAFETY: the code does arithmetic, uses its own stack slots, and calls the library.
        stack::catch(|| unsafe { main.call() })
    }

    /// Replaces the code of a function that has been redefined by a jump to a new lazy function.
    pub fn invalidate(self: &Arc<Self>, name: &str) -> Result<()> {
        for (symbol, promise) in &mut *lock(&self.promises) {
            if promise.is_compiled && promise.call.name.text == name {
                promise.is_compiled = false;
                promise.redefinitions += 1;
                let next = format!("{symbol}.{}", promise.redefinitions);
                self.lazy(&next, promise.call.clone())?;
                let context = Context::create();
                self.names
                    .replace(codegen::jump(&context, symbol, &next, promise.call.arity)?)?;
            }
        }
        // SAFETY: no code runs between two items, and a program has no pointers.
        unsafe { self.names.collect() };
        Ok(())
    }

    /// Puts a lazy function behind each call that has none yet.
    fn promise(self: &Arc<Self>, calls: Vec<Call>) -> Result<()> {
        for call in calls {
            if let Entry::Vacant(entry) = lock(&self.promises).entry(call.symbol()) {
                self.lazy(entry.key(), call.clone())?;
                entry.insert(Promise {
                    call,
                    is_compiled: false,
                    redefinitions: 0,
                });
            }
        }
        Ok(())
    }

    fn lazy(self: &Arc<Self>, symbol: &str, call: Call) -> Result<()> {
        // The namespace owns the closure, so the closure must not own the namespace.
        let (compiler, own) = (Arc::downgrade(self), symbol.to_owned());
        Ok(self.names.lazy(symbol, move |context| {
            let compiler = compiler.upgrade().expect("only `evaluate` runs code");
            let module = compiler.build(context, &own, &call);
            Ok(module.unwrap_or_else(|mistake| stack::unwind(mistake)))
        })?)
    }

    /// The module of the function that `call` now means.
    fn build<'ctx>(
        self: &Arc<Self>,
        context: &'ctx Context,
        symbol: &str,
        call: &Call,
    ) -> Result<Module<'ctx>> {
        let (module, calls) = codegen::function(context, &self.program(), symbol, call)?;
        self.promise(calls)?;
        lock(&self.promises)
            .entry(call.symbol())
            .and_modify(|promise| promise.is_compiled = true);
        Ok(module)
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
