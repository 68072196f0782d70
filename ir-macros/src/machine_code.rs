//! The second step of an `#[aot]` module's expansion: runs the compiler, and wraps its assembly in Rust.

use std::env;
use std::io::{self, Write};
use std::path::Path;
use std::process::{Command, Stdio};

use ir_model::aot::{DeBin, MachineCode, Variant};
use proc_macro2::{Group, Span, TokenStream, TokenTree};
use quote::{format_ident, quote, quote_spanned};
use syn::parse::{Parse, ParseStream};
use syn::punctuated::Punctuated;
use syn::{LitByteStr, LitStr, Token};

use crate::name::local;

/// `["compiler", "argument", …] $crate b"compile unit" (sym host, …)`
pub struct Request {
    command: Vec<String>,
    krate: TokenTree,
    /// Its span is where errors go.
    unit: LitByteStr,
    operands: Group,
}

impl Parse for Request {
    fn parse(input: ParseStream) -> syn::Result<Self> {
        let words;
        syn::bracketed!(words in input);
        let words = Punctuated::<LitStr, Token![,]>::parse_terminated(&words)?;
        Ok(Self {
            command: words.iter().map(LitStr::value).collect(),
            krate: input.parse()?,
            unit: input.parse()?,
            operands: input.parse()?,
        })
    }
}

impl Request {
    /// An expression for the table of the best variant that the machine can run.
    pub fn expand(&self) -> syn::Result<TokenStream> {
        let krate = &self.krate;
        if !needs_machine_code() {
            return Ok(quote!(#krate::__private::no_machine_code()));
        }
        let code =
            (self.compile()).map_err(|message| syn::Error::new(self.unit.span(), message))?;
        let is_x86 = self.command.iter().any(|word| word.starts_with("x86_64-"));
        let (detect, options) = match is_x86 {
            true => (quote!(is_x86_feature_detected), quote!(options(att_syntax))),
            false => (quote!(is_aarch64_feature_detected), quote!()),
        };
        let rust = quote!(#krate::__private::rust);
        let has = |feature: &String| quote!(#rust::arch::#detect!(#feature));

        let (features, operands) = (local("features"), self.operands.stream());
        let bits = (0_u32..).zip(code.optional.iter().map(has));
        let bits = bits.map(|(bit, has)| quote!((#has as #rust::u64) << #bit));
        // As in the first step, `forbid(unsafe_code)` passes this only if `ir!` wrote the path.
        let naked = quote_spanned!(krate.span()=> #[unsafe(naked)]);
        let arm = |(index, Variant { required, template }): (usize, &Variant)| {
            let name = format_ident!("__ir_variant_{index}", span = Span::mixed_site());
            let required = required.iter().map(has);
            quote!(if true #(&& #required)* {
                #naked
                extern "C" fn #name(_: #rust::u64) -> *const *const () {
                    #rust::core::arch::naked_asm!(#template, sym #name, #operands #options)
                }
                #name(#features)
            })
        };
        let arms = code.variants.iter().enumerate().map(arm);
        Ok(quote!({
            let #features = 0 #(| #bits)*;
            #(#arms else)* { #rust::core::unreachable!() }
        }))
    }

    fn compile(&self) -> Result<MachineCode, String> {
        let (program, arguments) = self.command.split_first().ok_or("expected a compiler")?;
        let run = || {
            let mut child = (Command::new(program).args(arguments))
                .stdin(Stdio::piped())
                .stdout(Stdio::piped())
                .stderr(Stdio::piped())
                .spawn()?;
            // It reads all of its input before it writes. If it ends sooner, its message says why.
            _ = (child.stdin.take()).map(|mut input| input.write_all(&self.unit.value()));
            child.wait_with_output()
        };
        let output = run().map_err(|error| format!("cannot run `{program}`: {error}"))?;
        let said = String::from_utf8_lossy(&output.stderr);
        match output.status.code() {
            Some(0) => {
                // What `IR_DUMP` asked for.
                _ = io::stderr().write_all(&output.stderr);
                MachineCode::deserialize_bin(&output.stdout).map_err(|error| error.to_string())
            }
            Some(1) => Err(said.trim_end().to_owned()),
            _ => Err(format!(
                "LLVM failed on this module ({})\n{said}",
                output.status
            )),
        }
    }
}

/// False under `cargo check`, rustdoc and rust-analyzer. Stable Rust does not tell a macro, but the
/// command line of the process that it runs in does.
fn needs_machine_code() -> bool {
    let arguments: Vec<_> = env::args_os().collect();
    let program = arguments.first().and_then(|it| Path::new(it).file_stem());
    let program = program.unwrap_or_default().to_string_lossy();
    let emits: Vec<_> = (arguments.iter())
        .filter_map(|argument| argument.to_str()?.strip_prefix("--emit"))
        .collect();
    !(program == "rustdoc"
        || program.starts_with("rust-analyzer")
        || emits == ["=dep-info,metadata"])
}
