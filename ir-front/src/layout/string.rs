//! Reads a layout string. LLVM aborts on a malformed one, so this accepts exactly what it does.

use super::{Layout, Pointer};

type Result<T = ()> = std::result::Result<T, String>;

impl Layout {
    /// Reads the string of a `target datalayout`. The error names the part at fault.
    pub fn parse(text: &[u8]) -> Result<Self> {
        let mut layout = Self::default();
        if text.is_empty() {
            return Ok(layout);
        }
        for part in text.split(|&byte| byte == b'-') {
            layout.apply(part).map_err(|problem| {
                format!(
                    "malformed data layout at `{}`: {problem}",
                    part.escape_ascii()
                )
            })?;
        }
        Ok(layout)
    }

    fn apply(&mut self, part: &[u8]) -> Result {
        match part {
            b"e" | b"E" => self.big_endian = part == b"E",
            [b'n', b'i', rest @ ..] => non_integral(&fields(rest))?,
            [b'n', rest @ ..] => fields(rest)
                .iter()
                .try_for_each(|field| width(field).map(drop))?,
            [kind @ (b'i' | b'f' | b'v'), rest @ ..] => self.primitive(*kind, &fields(rest))?,
            [b'a', rest @ ..] => self.aggregate(&fields(rest))?,
            [b'p', rest @ ..] => self.pointers(&fields(rest))?,
            [b'A', rest @ ..] => self.alloca_address_space = address_space(rest)?,
            [b'G', rest @ ..] => self.global_address_space = address_space(rest)?,
            [b'P', rest @ ..] => self.program_address_space = address_space(rest)?,
            [b'S', rest @ ..] | [b'F', b'i' | b'n', rest @ ..] => _ = alignment(rest)?,
            [b'm', b':', b'a' | b'e' | b'l' | b'm' | b'o' | b'w' | b'x'] => {}
            // An obsolete part, which LLVM skips unread.
            [b's', ..] => {}
            [b'F', ..] => return Err("expected `Fi` or `Fn` and an alignment".into()),
            [b'm', ..] => return Err("expected `m:` and one of the letters `aelmowx`".into()),
            [] => return Err("expected something on each side of every `-`".into()),
            _ => return Err("expected a part such as `e`, `p:64:64` or `i64:64`".into()),
        }
        Ok(())
    }

    fn primitive(&mut self, kind: u8, fields: &[&[u8]]) -> Result {
        let ([bits, abi] | [bits, abi, _]) = fields else {
            return Err(format!(
                "expected `{}<size>:<abi>[:<preferred>]`",
                char::from(kind)
            ));
        };
        let (bits, abi) = (width(bits)?, alignment(abi)?);
        preferred(fields.get(2), abi)?;
        match kind {
            b'i' if bits == 8 && abi != 1 => return Err("`i8` must be aligned to 8 bits".into()),
            b'i' => self.integers.insert(bits, abi),
            b'f' => self.floats.insert(bits, abi),
            _ => self.vectors.insert(bits, abi),
        };
        Ok(())
    }

    fn aggregate(&mut self, fields: &[&[u8]]) -> Result {
        match fields {
            [size, abi] | [size, abi, _] if size.is_empty() || number(size) == Some(0) => {
                self.aggregate_align = if number(abi) == Some(0) {
                    1
                } else {
                    alignment(abi)?
                };
                preferred(fields.get(2), self.aggregate_align)
            }
            _ => Err("expected `a:<abi>[:<preferred>]`".into()),
        }
    }

    fn pointers(&mut self, fields: &[&[u8]]) -> Result {
        let ([head, bits, abi] | [head, bits, abi, _] | [head, bits, abi, _, _]) = fields else {
            return Err(
                "expected `p[<address space>]:<size>:<abi>[:<preferred>[:<index>]]`".into(),
            );
        };
        let space = self.pointer_head(head)?;
        let (bits, align) = (width(bits)?, alignment(abi)?);
        preferred(fields.get(3), align)?;
        let index_bits = fields.get(4).map_or(Ok(bits), |field| width(field))?;
        if index_bits > bits {
            return Err("the index cannot be wider than the pointer".into());
        }
        self.pointers.insert(
            space,
            Pointer {
                bits,
                index_bits,
                align,
            },
        );
        Ok(())
    }

    /// Reads `[flags][address space][(name)]`.
    fn pointer_head(&mut self, head: &[u8]) -> Result<u32> {
        let (flags, rest) =
            head.split_at(head.iter().take_while(|byte| b"eu".contains(byte)).count());
        let (digits, name) = rest.split_at(rest.iter().take_while(|&&byte| byte != b'(').count());
        let space = if digits.is_empty() {
            0
        } else {
            address_space(digits)?
        };
        if space == 0 && !flags.is_empty() {
            return Err("address space 0 takes no flags".into());
        }
        match name {
            [] => {}
            [b'(', name @ .., b')'] if !name.is_empty() => {
                let reserved = matches!(name, b"A" | b"G" | b"P");
                if reserved || *self.names.entry(name.to_vec()).or_insert(space) != space {
                    return Err("this name of an address space is taken".into());
                }
            }
            _ => return Err("expected a name in parentheses".into()),
        }
        Ok(space)
    }
}

fn fields(text: &[u8]) -> Vec<&[u8]> {
    text.split(|&byte| byte == b':').collect()
}

fn non_integral(fields: &[&[u8]]) -> Result {
    let [[], spaces @ ..] = fields else {
        return Err("expected `ni:<address space>`".into());
    };
    if spaces.is_empty() {
        return Err("expected `ni:<address space>`".into());
    }
    spaces
        .iter()
        .try_for_each(|space| match address_space(space)? {
            0 => Err("address space 0 cannot be non-integral".into()),
            _ => Ok(()),
        })
}

fn number(field: &[u8]) -> Option<u32> {
    // `parse` alone would accept a sign.
    let digits = str::from_utf8(field)
        .ok()
        .filter(|text| !text.starts_with('+'))?;
    digits.parse().ok()
}

fn address_space(field: &[u8]) -> Result<u32> {
    let space = number(field).filter(|&space| space < 1 << 24);
    space.ok_or_else(|| "expected an address space below 2^24".into())
}

fn width(field: &[u8]) -> Result<u32> {
    let bits = number(field).filter(|bits| (1..1 << 24).contains(bits));
    bits.ok_or_else(|| "expected a size in bits, from 1 to below 2^24".into())
}

/// Reads an alignment in bits, and gives it in bytes.
fn alignment(field: &[u8]) -> Result<u64> {
    match number(field) {
        Some(bits @ 8..=32768) if bits.is_power_of_two() => Ok(u64::from(bits / 8)),
        _ => Err("expected an alignment in bits: a power of two from 8 to 32768".into()),
    }
}

fn preferred(field: Option<&&[u8]>, abi: u64) -> Result {
    match field {
        Some(field) if alignment(field)? < abi => {
            Err("the preferred alignment is less than the ABI's".into())
        }
        _ => Ok(()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each verdict is that of `llvm-as` 22.
    #[test]
    fn accepts_what_llvm_does() {
        let valid = "e E sfoo a0:0:64 a:0 i8:8:16 i1:8 i08:8 i16:32768 p:7:8 pu1:64:64 puu2:64:64 p(foo):64:64 \
            ni:1:2 n8:16 S8 Fi8 A1 G16777215 m:a e-m:e-p270:32:32-i64:64-i128:128-f80:128-n8:16:32:64-S128";
        let malformed = "ee e- E1 a1:8 a:8:0 i8:16 i0:8 v64:0 i16:24 i16:16:8 i16:16:16:16 i16:65536 i+8:8 \
            p:64:64:64:65 p:0:8 pu:64:64 px1:64:64 p0u:64:64 p1():64:64 p1(A):64:64 p1(a):64:64-p2(a):64:64 \
            p16777216:8:8 ni ni1 ni:0 n n8:0 S S0 S12 F Fn Fi0 Fx8 P m m:q m:ee ve v:8 b8";
        for (texts, expected) in [(valid, true), (malformed, false)] {
            for text in texts.split_whitespace() {
                assert_eq!(Layout::parse(text.as_bytes()).is_ok(), expected, "{text}");
            }
        }
    }
}
