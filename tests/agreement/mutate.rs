//! Small changes to a module's text, most of which make it invalid.

use fastrand::Rng;

use crate::generate::TYPES;

/// Words that may take each other's place.
const FAMILIES: &[&str] = &[
    "add sub mul udiv srem shl ashr and or xor fadd fmul frem",
    "trunc zext sext fptrunc fpext fptosi fptoui sitofp uitofp ptrtoint inttoptr bitcast addrspacecast",
    "nsw nuw exact disjoint fast nnan",
    "unordered monotonic acquire release acq_rel seq_cst",
    "0 1 2 3 7 8 -1 1.5 0.1 true false null undef poison zeroinitializer @g",
    "nonnull signext zeroext noundef noalias readonly returned nest immarg nounwind",
];

/// The text with one change.
pub fn mutant(text: &str, random: &mut Rng) -> String {
    loop {
        let mut lines: Vec<String> = text.lines().map(Into::into).collect();
        // The struct stays first: unlike LLVM, we let its uses precede it.
        let (line, other) = (random.usize(1..lines.len()), random.usize(1..lines.len()));
        match random.usize(..10) {
            0 => drop(lines.remove(line)),
            1 => lines.swap(line, other),
            2 => lines.insert(line, lines[line].clone()),
            3..=5 => lines[line] = change_type(&lines[line], random),
            _ => lines[line] = change_word(&lines[line], text, random),
        }
        let mutant = lines.join("\n") + "\n";
        if mutant != text {
            return mutant;
        }
    }
}

fn change_type(line: &str, random: &mut Rng) -> String {
    let [old, new] = [(); 2].map(|()| format!(" {} ", TYPES[random.usize(..TYPES.len())]));
    let Some((at, _)) = random.choice(line.match_indices(&old).collect::<Vec<_>>()) else {
        return line.into();
    };
    format!("{}{new}{}", &line[..at], &line[at + old.len()..])
}

fn change_word(line: &str, text: &str, random: &mut Rng) -> String {
    let mut words: Vec<_> = line.split(' ').collect();
    let position = random.usize(..words.len());
    let is_local = |word: &&str| word.starts_with('%') && *word != "%pair";
    let candidates: Vec<_> = match FAMILIES
        .iter()
        .find(|family| family.split(' ').any(|word| word == words[position]))
    {
        Some(family) => family.split(' ').collect(),
        None if is_local(&words[position]) => text.split_whitespace().filter(is_local).collect(),
        None => Vec::new(),
    };
    words[position] = random.choice(candidates).unwrap_or(words[position]);
    words.join(" ")
}
