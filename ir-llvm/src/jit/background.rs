//! The threads that compile second tiers. All `Jit`s share them, and they end when there is no work.

use std::collections::VecDeque;
use std::panic::{self, AssertUnwindSafe};
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::time::Duration;
use std::{process, thread};

use crate::codegen::cores;
use crate::llvm::orc::lock;

const MOST_THREADS: usize = 4;
/// How long a thread waits for another job. Starting one would add to the time to a first call.
const IDLE_TIME: Duration = Duration::from_secs(1);

struct Job {
    ticket: u64,
    /// Identifies the `Jit` that submitted it.
    owner: usize,
    /// None while it runs.
    work: Option<Box<dyn FnOnce() + Send>>,
}

struct Queue {
    /// The jobs that have not finished, oldest first.
    jobs: VecDeque<Job>,
    next_ticket: u64,
    threads: usize,
    /// The process that has those threads.
    process: u32,
}

impl Queue {
    fn position(&self, ticket: u64) -> Option<usize> {
        self.jobs
            .binary_search_by_key(&ticket, |job| job.ticket)
            .ok()
    }
}

static QUEUE: Mutex<Queue> = Mutex::new(Queue {
    jobs: VecDeque::new(),
    next_ticket: 0,
    threads: 0,
    process: 0,
});
static SUBMITTED: Condvar = Condvar::new();
static FINISHED: Condvar = Condvar::new();

/// Cancels its job when it is dropped, unless that has started.
pub(super) struct Ticket(u64);

impl Drop for Ticket {
    fn drop(&mut self) {
        let mut queue = lock(&QUEUE);
        if let Some(index) = queue.position(self.0)
            && queue.jobs[index].work.is_some()
        {
            queue.jobs.remove(index);
            FINISHED.notify_all();
        }
    }
}

/// Queues `work`. If no thread can be started for it, it is dropped.
pub(super) fn submit(owner: usize, work: impl FnOnce() + Send + 'static) -> Option<Ticket> {
    // One core is left to the program.
    let limit = (cores() - 1).clamp(1, MOST_THREADS);
    let mut queue = lock_queue();
    if queue.threads < (queue.jobs.len() + 1).min(limit) {
        let thread = thread::Builder::new().name("ir-optimise".into());
        // This detaches the thread, which is safe because it needs the lock to end.
        queue.threads += usize::from(thread.spawn(serve).is_ok());
    }
    if queue.threads == 0 {
        return None;
    }
    let ticket = queue.next_ticket;
    queue.next_ticket += 1;
    queue.jobs.push_back(Job {
        ticket,
        owner,
        work: Some(Box::new(work)),
    });
    drop(queue);
    SUBMITTED.notify_one();
    Some(Ticket(ticket))
}

/// Waits for the jobs that `owner` has submitted so far.
pub(super) fn wait(owner: usize) {
    let queue = lock_queue();
    let end = queue.next_ticket;
    drop(FINISHED.wait_while(queue, |queue| {
        (queue.jobs.iter()).any(|job| job.ticket < end && job.owner == owner)
    }));
}

/// A child of `fork` has none of its parent's threads, so it forgets them and their jobs.
fn lock_queue() -> MutexGuard<'static, Queue> {
    let mut queue = lock(&QUEUE);
    if queue.process != process::id() {
        (queue.process, queue.threads) = (process::id(), 0);
        queue.jobs.clear();
    }
    queue
}

/// Linux would otherwise let this thread, on waking, take the core of the thread that woke it, just as that
/// is about to make its first call. Its share of the CPU stays the same.
fn never_preempt() {
    #[cfg(target_os = "linux")]
    // SAFETY: zeros are the parameters of this policy. If the call fails, nothing changes.
    unsafe {
        libc::pthread_setschedparam(libc::pthread_self(), libc::SCHED_BATCH, &std::mem::zeroed());
    }
}

fn serve() {
    never_preempt();
    loop {
        let is_idle = |queue: &mut Queue| queue.jobs.iter().all(|job| job.work.is_none());
        let waited = SUBMITTED.wait_timeout_while(lock(&QUEUE), IDLE_TIME, is_idle);
        let (mut queue, _) = waited.unwrap_or_else(PoisonError::into_inner);
        let next = (queue.jobs.iter_mut()).find_map(|job| Some((job.ticket, job.work.take()?)));
        let Some((ticket, work)) = next else {
            queue.threads -= 1;
            return;
        };
        drop(queue);
        // The first tier stays, whatever goes wrong.
        _ = panic::catch_unwind(AssertUnwindSafe(work));
        let mut queue = lock(&QUEUE);
        if let Some(index) = queue.position(ticket) {
            queue.jobs.remove(index);
        }
        FINISHED.notify_all();
    }
}
