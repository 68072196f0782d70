//! What a misspelt name was meant to be.

use ir_model::intrinsic;

/// Longer names are not compared, as the cost of a comparison is quadratic.
const LONGEST: usize = 96;

/// The candidate that is closest to `word`, if any is close enough for `word` to be a typo of it.
pub fn nearest<T: AsRef<[u8]>>(word: &[u8], candidates: impl IntoIterator<Item = T>) -> Option<T> {
    Suggester::default().nearest(word, &mut candidates.into_iter())
}

/// The name that an unknown intrinsic may be a misspelling of, with the same mangling.
pub(crate) fn nearest_intrinsic(name: &[u8]) -> Option<String> {
    let base = intrinsic::base_name(name)?;
    let mangling = str::from_utf8(&name["llvm.".len() + base.len()..]).ok()?;
    let current = intrinsic::all().filter(|intrinsic| !intrinsic.has(intrinsic::Property::Former));
    // LLVM would take `ldexp.wide` for `ldexp`, whose signature has then not been checked.
    let mut prefixes = base.rmatch_indices('.').map(|(dot, _)| &base[..dot]);
    let known = nearest(base.as_bytes(), current.map(|intrinsic| intrinsic.name))
        .or_else(|| prefixes.find(|prefix| intrinsic::all().any(|known| known.name == *prefix)))?;
    Some(format!("llvm.{known}{mangling}"))
}

/// Suggests names until it has done a fixed amount of work, so that many mistakes among many names
/// do not take quadratic time.
#[derive(Debug)]
pub struct Suggester {
    budget: usize,
}

impl Default for Suggester {
    fn default() -> Self {
        Self { budget: 2_000_000 }
    }
}

impl Suggester {
    /// As [`nearest`], but stops when the budget runs out. Of two equally close candidates, the first wins.
    pub fn nearest<T: AsRef<[u8]>>(
        &mut self,
        word: &[u8],
        candidates: &mut dyn Iterator<Item = T>,
    ) -> Option<T> {
        let mut limit = (word.len() / 3).clamp(1, 4);
        let mut best = None;
        for candidate in candidates {
            if self.budget == 0 {
                break;
            }
            match self.distance(word, candidate.as_ref(), limit) {
                Some(0) => return Some(candidate),
                Some(distance) => (best, limit) = (Some(candidate), distance - 1),
                None => {}
            }
        }
        best
    }

    /// The edit distance between two names, ignoring case, if it is at most `limit` and less than the longer
    /// name's length.
    fn distance(&mut self, a: &[u8], b: &[u8], limit: usize) -> Option<usize> {
        let longer = a.len().max(b.len());
        self.budget = self.budget.saturating_sub(1);
        if a.len().abs_diff(b.len()) > limit || longer > LONGEST {
            return None;
        }
        self.budget = self.budget.saturating_sub(a.len() * b.len() + 16);
        let lower = |name| String::from_utf8_lossy(name).to_lowercase();
        let distance = strsim::osa_distance(&lower(a), &lower(b));
        (distance <= limit && distance < longer).then_some(distance)
    }
}
