//! Gives each wrapper the proof's verdict, and refuses safe signatures that it cannot prove.

use ir_front::check::Lints;
use ir_front::diagnostic::Diagnostic;
use ir_front::safety::{Obstacle, Proof, UNKNOWN_POINTER};
use ir_model::typing::width::TOO_WIDE;

use super::bindings::{Bindings, Wrapper};
use super::borrow;
use super::signature::Claim;
use crate::input::Input;

/// Whether some signature is safe although its function is not.
pub fn refuses_any(proof: &Proof, bindings: &Bindings) -> bool {
    bindings.wrappers.iter().any(|wrapper| {
        wrapper.signature.is_some()
            && matches!(wrapper.claim(), Claim::Safe)
            && (wrapper.callee.as_ref()).is_some_and(|callee| !proof.verdicts[&callee.id].is_safe())
    })
}

pub fn apply(proof: Proof, lints: Lints, bindings: &mut Bindings, input: &mut Input) {
    for wrapper in &mut bindings.wrappers {
        let Some(callee) = &mut wrapper.callee else {
            continue;
        };
        if let Some(entry) = proof.entries.get(&callee.id) {
            callee.name.clone_from(entry);
        }
        wrapper.verdict = proof.verdicts[&callee.id].clone();
        if let (Claim::Safe, [first, ..]) = (wrapper.claim(), &*wrapper.verdict.obstacles) {
            input.report(&refusal(wrapper, first));
        } else if wrapper.signature.is_none() && !lints.allow_undefined_behavior {
            too_wide(wrapper)
                .iter()
                .for_each(|error| input.report(error));
        }
    }
    let reachable = |test: fn(&Wrapper) -> bool| {
        let wrappers = bindings.wrappers.iter().filter(|wrapper| test(wrapper));
        proof.reachable_from(wrappers.filter_map(|wrapper| Some(wrapper.callee.as_ref()?.id)))
    };
    let from_safe = reachable(|wrapper| matches!(wrapper.claim(), Claim::Safe));
    let from_locking = reachable(|wrapper| wrapper.verdict.needs_lock);
    for host in &mut bindings.hosts {
        host.must_be_safe = from_safe.contains(&host.id);
        host.may_hold_lock = from_locking.contains(&host.id);
    }
    bindings.proved = proof.proved;
}

/// Every call of such a wrapper would panic, and to make it `unsafe` would hide why.
fn too_wide(wrapper: &Wrapper) -> Option<Diagnostic> {
    let obstacle = (wrapper.verdict.obstacles.iter()).find(|it| it.reason.contains(TOO_WIDE))?;
    Some(Diagnostic {
        span: obstacle.span,
        message: format!(
            "`{}` cannot be compiled: {}\nif only its IR is wanted, give it an `unsafe fn` signature",
            wrapper.name, obstacle.reason
        ),
        notes: Vec::new(),
    })
}

fn refusal(wrapper: &Wrapper, obstacle: &Obstacle) -> Diagnostic {
    let guards_suffice = wrapper
        .verdict
        .obstacles
        .iter()
        .all(|obstacle| obstacle.checked_helps);
    let guard = if guards_suffice {
        "put `#[checked]` on the `mod` to test for it at run time, or "
    } else {
        ""
    };
    Diagnostic {
        span: obstacle.span,
        message: format!(
            "`{}` has a safe signature, but {}; {guard}make it an `unsafe fn`, or vouch for it with `#[unsafe(trusted)]`{}",
            wrapper.name,
            obstacle.reason,
            owner_hint(wrapper, obstacle).unwrap_or_default()
        ),
        notes: Vec::new(),
    }
}

/// A reference to a `Vec` or the like is an easy slip for a slice.
fn owner_hint(wrapper: &Wrapper, obstacle: &Obstacle) -> Option<String> {
    let params = wrapper.signature.as_ref()?.params.iter();
    params
        .filter(|_| obstacle.reason == UNKNOWN_POINTER)
        .find_map(|(name, ty)| {
            Some(format!(
                "\n`{}`: {}",
                name.as_ref()?,
                borrow::owner_hint(ty)?
            ))
        })
}
