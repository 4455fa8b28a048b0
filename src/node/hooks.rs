//! The entry points. Each reports success whatever happens: with `required` in plugstack.conf,
//! a failure would fail the job or drain the node.
//!
//! There is no prolog hook, because Slurm starts a process for it before each job.

use std::ffi::{c_char, c_int};
use std::sync::{Mutex, MutexGuard, PoisonError};

use super::arguments::Arguments;
use super::client;
use super::spank::{Spank, strings};
use super::step::{Step, end_job};
use crate::slurm::{SUCCESS, guard, sys};

/// Hooks never overlap, so no other thread holds this when slurmstepd forks a task.
fn current_step() -> MutexGuard<'static, Option<Step>> {
    static STEP: Mutex<Option<Step>> = Mutex::new(None);
    STEP.lock().unwrap_or_else(PoisonError::into_inner)
}

#[unsafe(no_mangle)]
unsafe extern "C" fn slurm_spank_init(
    handle: sys::spank_t,
    argc: c_int,
    argv: *const *const c_char,
) -> c_int {
    guard(|| {
        // SAFETY: Slurm passes a handle that is valid until the hook returns, and `argc` strings.
        let (spank, words, context) =
            unsafe { (Spank::new(handle), strings(argc, argv), sys::spank_context()) };
        let (arguments, faults) = Arguments::parse(words.iter().map(|a| a.to_string_lossy()));
        match context {
            sys::S_CTX_SLURMD => faults.iter().for_each(|f| log::error!("plugstack.conf: {f}")),
            sys::S_CTX_REMOTE => *current_step() = Step::begin(&spank, arguments),
            _ => {}
        }
    });
    SUCCESS
}

macro_rules! hooks {
    ($($name:ident => $work:expr,)*) => {$(
        #[unsafe(no_mangle)]
        unsafe extern "C" fn $name(handle: sys::spank_t, _: c_int, _: *const *const c_char) -> c_int {
            // SAFETY: Slurm passes a handle that is valid until the hook returns.
            let spank = unsafe { Spank::new(handle) };
            guard(|| $work(&spank));
            SUCCESS
        }
    )*};
}

hooks! {
    slurm_spank_init_post_opt => in_client(client::describe_shell),
    slurm_spank_user_init => in_step(Step::open),
    slurm_spank_task_init_privileged => in_step(Step::prepare_task),
    slurm_spank_task_init => in_step(Step::enter_task),
    slurm_spank_task_exit => in_step(Step::end_task),
    slurm_spank_exit => in_step(Step::end),
    slurm_spank_job_epilog => end_job,
}

fn in_step(work: fn(&mut Step, &Spank)) -> impl Fn(&Spank) {
    move |spank| {
        if let Some(step) = current_step().as_mut() {
            work(step, spank);
        }
    }
}

fn in_client(work: fn(&Spank)) -> impl Fn(&Spank) {
    move |spank| {
        // SAFETY: takes nothing, and only reads which program this is.
        if matches!(unsafe { sys::spank_context() }, sys::S_CTX_LOCAL | sys::S_CTX_ALLOCATOR) {
            work(spank);
        }
    }
}
