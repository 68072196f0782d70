//! Work on several threads at once.
//!
//! Each thread is joined. Dropping its handle would detach it, which can crash glibc if it is just ending.

use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;

/// Runs `job` on `count` threads, and gives each its number. They take this thread's name, which is the test's.
pub fn on_threads(count: usize, job: impl Fn(usize) + Sync) {
    let job = &job;
    thread::scope(|scope| {
        let name = thread::current().name().unwrap_or_default().to_owned();
        let spawn = |n| {
            thread::Builder::new()
                .name(name.clone())
                .spawn_scoped(scope, move || job(n))
                .unwrap()
        };
        let threads: Vec<_> = (0..count).map(spawn).collect();
        threads.into_iter().for_each(|it| it.join().unwrap());
    });
}

/// Repeats `check` on `count` threads for as long as `work` runs.
pub fn keep_checking(count: usize, check: impl Fn() + Sync, work: impl FnOnce() + Send) {
    let done = AtomicBool::new(false);
    let repeat = |_| {
        while !done.load(Ordering::Relaxed) {
            check();
            thread::yield_now();
        }
    };
    thread::scope(|scope| {
        let checkers = scope.spawn(|| on_threads(count, repeat));
        let outcome = scope.spawn(work).join();
        done.store(true, Ordering::Relaxed);
        outcome.and(checkers.join()).unwrap();
    });
}
