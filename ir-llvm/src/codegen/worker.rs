//! Work on a module that runs on a thread of its own, where a fatal error becomes an [`Error`].

use std::mem::ManuallyDrop;

use inkwell::context::Context;
use inkwell::module::Module;

use super::generate::error_in;
use crate::Error;
use crate::llvm::target::Task;

pub(crate) struct Worker<T> {
    /// The module's, for errors.
    name: String,
    task: Result<Task<Result<T, Error>>, Error>,
}

impl<T: Send + 'static> Worker<T> {
    /// Starts a thread that makes a module with `build`, and then runs `work` on it.
    pub(crate) fn start(
        name: &str,
        build: impl FnOnce(&Context) -> Result<Module<'_>, Error> + Send + 'static,
        work: impl FnOnce(&Module<'_>) -> Result<T, Error> + Send + 'static,
    ) -> Self {
        Self {
            name: name.to_owned(),
            // Freeing a module takes a tenth as long as compiling it unoptimised. So that is left to
            // its context, which goes only when the result has been handed over.
            task: Task::spawn(|context| work(&ManuallyDrop::new(build(context)?))),
        }
    }

    pub(crate) fn join(self) -> Result<T, Error> {
        (self.task.and_then(Task::join))
            .map_err(|fatal| error_in(fatal.kind(), &self.name, &fatal.to_string()))?
    }

    /// Waits for every worker, even after one has failed, so that none is still compiling when the
    /// caller goes on. The error is that of the first.
    pub(crate) fn join_all(workers: Vec<Self>) -> Result<Vec<T>, Error> {
        let results: Vec<_> = workers.into_iter().map(Self::join).collect();
        results.into_iter().collect()
    }
}
