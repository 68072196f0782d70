//! Attributes.

use ir_model::attribute::{self, Fallback};
use ir_model::{Attribute, AttributeKind, Attributes, Count};

use super::Items;
use crate::emit::failure::{Failure, Result};
use crate::llvm::ir::{Ctx, Slot, UnwindTable, Val, scratch};

impl<'ctx> Items<'ctx> {
    /// Puts attributes on a function or a call. `written` gives each parameter's position in the text.
    pub(crate) fn add_attributes(
        &mut self,
        to: Val<'ctx>,
        attributes: &'static Attributes,
        written: impl Iterator<Item = usize>,
    ) -> Result<()> {
        self.add_to_slot(to, Slot::Function, &attributes.function)?;
        self.add_to_slot(to, Slot::Result, &attributes.result)?;
        for (index, position) in written.enumerate() {
            self.add_to_slot(
                to,
                Slot::Param(index),
                attributes.params.get(position).map_or(&[], Vec::as_slice),
            )?;
        }
        Ok(())
    }

    #[inline]
    fn add_to_slot(
        &mut self,
        to: Val<'ctx>,
        slot: Slot,
        attributes: &'static [Attribute],
    ) -> Result<()> {
        attributes
            .iter()
            .try_for_each(|attribute| self.add_attribute(to, slot, attribute))
    }

    fn add_attribute(
        &mut self,
        to: Val<'ctx>,
        slot: Slot,
        attribute: &'static Attribute,
    ) -> Result<()> {
        if self.omits_attribute(slot, attribute) {
            return Ok(());
        }
        let kind = |name| {
            Ctx::attribute_kind(name).ok_or_else(|| Failure::unsupported(format_args!("`{name}`")))
        };
        let made = match &attribute.kind {
            // A name that this LLVM has no kind for may be one that its parser upgrades.
            AttributeKind::Flag(name) => match Ctx::attribute_kind(name) {
                Some(kind) => self.context.int_attribute(kind, 0),
                None => return self.add_spelled(to, slot, name),
            },
            AttributeKind::Int(name, value) => self.context.int_attribute(kind(name)?, *value),
            AttributeKind::Spliced(name, id) => match self.count(Count::Splice(*id))? {
                // It would promise nothing, and LLVM cannot read it back.
                0 => return Ok(()),
                bytes => self.context.int_attribute(kind(name)?, bytes),
            },
            AttributeKind::Type(name, ty) => {
                self.context.type_attribute(kind(name)?, self.ty(*ty)?)
            }
            // Nearly every function from clang or rustc has it, and starting LLVM's parser is slow.
            AttributeKind::Spelled(text) if text == "uwtable" => {
                self.context.unwind_table(UnwindTable::Asynchronous)
            }
            AttributeKind::Spelled(text) => return self.add_spelled(to, slot, text),
            AttributeKind::String(key, value) => self.context.string_attribute(key, value),
            &AttributeKind::Group(id) => {
                return self.add_to_slot(
                    to,
                    slot,
                    self.plan.tables.groups[id]
                        .attributes
                        .as_deref()
                        .unwrap_or_default(),
                );
            }
        };
        to.add_attribute(slot, made);
        Ok(())
    }

    /// Adds the attribute that LLVM reads `text` as, or its fallback if this LLVM cannot read it.
    fn add_spelled(&mut self, to: Val<'ctx>, slot: Slot, text: &'static str) -> Result<()> {
        let read = match self.cache().attributes.get(text) {
            Some(&attribute) => Ok(attribute),
            None => scratch::attribute(self.context, text, matches!(slot, Slot::Function)),
        };
        match read {
            Ok(attribute) => {
                self.cache().attributes.insert(text, attribute);
                to.add_attribute(slot, attribute);
                Ok(())
            }
            Err(reason) => self.add_fallback(to, slot, text, &reason),
        }
    }

    fn add_fallback(&self, to: Val<'ctx>, slot: Slot, text: &str, reason: &str) -> Result<()> {
        let (name, arguments) = text.split_once('(').unwrap_or((text, ""));
        let add = |key: &str, value: &str| {
            let string = self
                .context
                .string_attribute(key.as_bytes(), value.as_bytes());
            to.add_attribute(slot, string);
        };
        match attribute::find(name).map_or(Fallback::Refuse, |row| row.fallback) {
            Fallback::Refuse => {
                return Err(Failure::unsupported(format_args!("`{text}` ({reason})")));
            }
            Fallback::Omit => {}
            Fallback::Quote => add(name, ""),
            Fallback::DenormalStrings => {
                for part in arguments.trim_end_matches(')').split(", ") {
                    let modes = part
                        .replace('|', ",")
                        .replace("preservesign", "preserve-sign")
                        .replace("positivezero", "positive-zero");
                    match modes.strip_prefix("float: ") {
                        Some(modes) => add("denormal-fp-math-f32", modes),
                        None => add("denormal-fp-math", &modes),
                    }
                }
            }
        }
        Ok(())
    }
}
