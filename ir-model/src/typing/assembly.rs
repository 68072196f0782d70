//! The constraints of inline assembly.

use super::rule::counted;
use super::{Shape, TypeSystem};

/// One entry of a constraint string.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Constraint {
    /// What it constrains.
    pub kind: ConstraintKind,
    /// `*`: the operand is a pointer to the value.
    pub indirect: bool,
    /// For each alternative of an output, the input that is tied to it.
    tied: Vec<Option<usize>>,
}

/// What a constraint is for, in the order in which they must come.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ConstraintKind {
    /// `=r`
    Output,
    /// `r`
    Input,
    /// `!i`
    Label,
    /// `~{memory}`
    Clobber,
}

impl Constraint {
    /// Whether the call has an argument for it.
    pub fn takes_argument(&self) -> bool {
        self.kind == ConstraintKind::Input || (self.kind == ConstraintKind::Output && self.indirect)
    }
}

/// Checks a constraint string against the function type of its call and the number of the call's
/// indirect labels, which only a `callbr` has. Gives the constraints.
pub fn assembly_fits<S: TypeSystem>(
    types: &S,
    constraints: &[u8],
    function: S::Type,
    labels: usize,
) -> Result<Vec<Constraint>, String> {
    let constraints = parse(constraints)?;
    in_order(&constraints)?;
    let count = |test: fn(&Constraint) -> bool| {
        constraints
            .iter()
            .filter(|constraint| test(constraint))
            .count()
    };
    let expected = count(|constraint| constraint.kind == ConstraintKind::Label);
    if expected != labels {
        return Err(format!(
            "the constraints name {}, but the call has {labels}; only `callbr` takes any",
            counted(expected, "label")
        ));
    }
    if let Shape::Function {
        result,
        params,
        variadic,
    } = types.shape(function)
    {
        if variadic {
            return Err("inline assembly cannot be variadic".into());
        }
        outputs(
            types,
            result,
            count(|constraint| constraint.kind == ConstraintKind::Output && !constraint.indirect),
        )?;
        let inputs = count(Constraint::takes_argument);
        if inputs != params {
            return Err(format!(
                "the constraints name {}, but the call has {}",
                counted(inputs, "input"),
                counted(params, "argument")
            ));
        }
    }
    Ok(constraints)
}

fn outputs<S: TypeSystem>(types: &S, result: S::Type, count: usize) -> Result<(), String> {
    let expected = match (count, types.shape(result)) {
        (_, Shape::Unknown) | (0, Shape::Void) => return Ok(()),
        (0, _) => "`void`",
        (1, Shape::Struct { .. } | Shape::Void) => "one value that is no struct",
        (1, _) => return Ok(()),
        (_, Shape::Struct { fields, .. }) if fields == count => return Ok(()),
        _ => "a struct with a field for each",
    };
    let (outputs, found) = (counted(count, "output"), types.spell(result));
    Err(format!(
        "the constraints name {outputs}, so the call must return {expected}, not `{found}`"
    ))
}

fn in_order(constraints: &[Constraint]) -> Result<(), String> {
    use ConstraintKind::*;
    let (mut past_outputs, mut clobbered) = (false, false);
    for constraint in constraints {
        match constraint.kind {
            Output if past_outputs => {
                return Err("outputs must come first among the constraints".into());
            }
            Input | Label if clobbered => {
                return Err("clobbers must come last among the constraints".into());
            }
            kind => {
                past_outputs |= kind != Output;
                clobbered |= kind == Clobber;
            }
        }
    }
    Ok(())
}

fn parse(text: &[u8]) -> Result<Vec<Constraint>, String> {
    let mut constraints = Vec::new();
    for entry in text
        .split(|&byte| byte == b',')
        .filter(|_| !text.is_empty())
    {
        let constraint = parse_entry(entry, &mut constraints);
        constraints.push(constraint.ok_or_else(|| {
            format!(
                "malformed constraint `{}`; expected one such as `=r`, `r`, `0` or `~{{memory}}`",
                entry.escape_ascii()
            )
        })?);
    }
    Ok(constraints)
}

fn parse_entry(entry: &[u8], earlier: &mut [Constraint]) -> Option<Constraint> {
    let (kind, rest) = match entry {
        [b'~', b'{', ..] => (ConstraintKind::Clobber, &entry[1..]),
        [b'~', ..] => return None,
        [b'=', rest @ ..] => (ConstraintKind::Output, rest),
        [b'!', rest @ ..] => (ConstraintKind::Label, rest),
        _ => (ConstraintKind::Input, entry),
    };
    let indirect = rest.starts_with(b"*");
    let rest = &rest[usize::from(indirect)..];
    let (modifiers, codes) = rest.split_at(
        rest.iter()
            .take_while(|byte| b"&%#*".contains(byte))
            .count(),
    );
    let allowed = matches!(modifiers, b"" | b"%")
        || (kind == ConstraintKind::Output && matches!(modifiers, b"&" | b"&%" | b"%&"));
    if !allowed || codes.is_empty() {
        return None;
    }
    parse_codes(codes, kind, earlier)?;
    let tied = vec![None; entry.split(|&byte| byte == b'|').count()];
    Some(Constraint {
        kind,
        indirect,
        tied,
    })
}

fn parse_codes(mut codes: &[u8], kind: ConstraintKind, earlier: &mut [Constraint]) -> Option<()> {
    let (own, mut alternative) = (earlier.len(), 0);
    while let Some(&first) = codes.first() {
        let len = match first {
            b'{' => codes.iter().position(|&byte| byte == b'}')? + 1,
            b'^' => 3,
            b'@' => {
                2 + usize::from(codes.get(1).filter(|digit| (b'1'..=b'9').contains(digit))? - b'0')
            }
            b'0'..=b'9' => {
                let len = codes
                    .iter()
                    .take_while(|byte| byte.is_ascii_digit())
                    .count();
                let output =
                    earlier.get_mut(str::from_utf8(&codes[..len]).ok()?.parse::<usize>().ok()?)?;
                let pairs = output.kind == ConstraintKind::Output && kind == ConstraintKind::Input;
                (pairs && *output.tied.get_mut(alternative)?.get_or_insert(own) == own)
                    .then_some(len)?
            }
            _ => 1,
        };
        alternative += usize::from(first == b'|');
        codes = codes.get(len..)?;
    }
    Some(())
}
