//! Which attributes exclude each other, and which values strings may have.

/// The ways to pass a parameter, of which it has at most one.
pub const PASSING: &[&str] = &["byval", "byref", "inalloca", "preallocated", "nest", "sret"];

/// What at most one parameter has.
pub const UNIQUE: &[&str] = &[
    "nest",
    "returned",
    "sret",
    "swiftself",
    "swiftasync",
    "swifterror",
];

#[rustfmt::skip]
pub const VALUE_EXCLUSIONS: &[(&str, &str)] = &[
    ("signext", "zeroext"), ("sret", "returned"), ("inalloca", "readonly"),
    ("readnone", "readonly"), ("readnone", "writeonly"), ("readonly", "writeonly"),
    ("writable", "readnone"), ("writable", "readonly"),
    ("inreg", "byval"), ("inreg", "byref"), ("inreg", "inalloca"),
     ("inreg", "preallocated"), ("inreg", "nest"),
];

#[rustfmt::skip]
pub const FUNCTION_EXCLUSIONS: &[(&str, &str)] = &[
    ("noinline", "alwaysinline"), ("sanitize_realtime", "sanitize_realtime_blocking"),
    ("optnone", "optsize"), ("optnone", "minsize"), ("optnone", "optdebug"),
    ("optdebug", "optsize"), ("optdebug", "minsize"),
];

/// The values that a string attribute may have.
pub enum Values {
    OneOf(&'static [&'static str]),
    /// One or two of these, with a comma between them.
    Modes(&'static [&'static str]),
    Number,
    Name,
    /// Names that each start with `+` or `-`, with commas between them.
    Features,
}

/// The row of a string attribute whose value LLVM checks.
pub fn of_strings(key: &[u8]) -> Option<Values> {
    Some(match key {
        b"frame-pointer" => {
            Values::OneOf(&["all", "non-leaf", "non-leaf-no-reserve", "none", "reserved"])
        }
        b"sign-return-address" => Values::OneOf(&["all", "non-leaf", "none"]),
        b"sign-return-address-key" => Values::OneOf(&["a_key", "b_key"]),
        b"less-precise-fpmad"
        | b"no-infs-fp-math"
        | b"no-nans-fp-math"
        | b"no-signed-zeros-fp-math"
        | b"no-jump-tables"
        | b"no-inline-line-tables"
        | b"profile-sample-accurate"
        | b"use-sample-profile"
        | b"branch-target-enforcement"
        | b"branch-protection-pauth-lr"
        | b"guarded-control-stack" => Values::OneOf(&["true", "false", ""]),
        b"denormal-fp-math" | b"denormal-fp-math-f32" => {
            Values::Modes(&["ieee", "preserve-sign", "positive-zero", "dynamic", ""])
        }
        b"patchable-function-entry" | b"patchable-function-prefix" | b"warn-stack-size" => {
            Values::Number
        }
        b"target-features" => Values::Features,
        b"alloc-variant-zeroed" => Values::Name,
        _ => return None,
    })
}
