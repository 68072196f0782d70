//! Attributes.

use ir_core::model::{Attribute, AttributeKind, Attributes};

use super::Items;
use crate::emit::fault::{Fault, Made};
use crate::llvm::ir::{Attr, Ctx, Slot, Val, scratch};

impl<'ctx> Items<'ctx> {
    /// Puts attributes on a function or a call. `written` gives each parameter's position in the text.
    pub(crate) fn add_attributes(
        &mut self,
        to: Val<'ctx>,
        attributes: &'static Attributes,
        written: impl Iterator<Item = usize>,
    ) -> Made<()> {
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
    ) -> Made<()> {
        attributes
            .iter()
            .try_for_each(|attribute| self.add_attribute(to, slot, attribute))
    }

    fn add_attribute(
        &mut self,
        to: Val<'ctx>,
        slot: Slot,
        attribute: &'static Attribute,
    ) -> Made<()> {
        let kind = |name| {
            Ctx::attribute_kind(name).ok_or_else(|| Fault::unsupported(format_args!("`{name}`")))
        };
        let made = match &attribute.kind {
            // A name that this LLVM has no kind for may be one that its parser upgrades.
            AttributeKind::Flag(name) => match Ctx::attribute_kind(name) {
                Some(kind) => self.context.int_attribute(kind, 0),
                None => self.spelled_attribute(name, slot)?,
            },
            AttributeKind::Int(name, value) => self.context.int_attribute(kind(name)?, *value),
            AttributeKind::Type(name, ty) => {
                self.context.type_attribute(kind(name)?, self.ty(*ty)?)
            }
            AttributeKind::Spelled(text) => self.spelled_attribute(text, slot)?,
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

    fn spelled_attribute(&mut self, text: &'static str, slot: Slot) -> Made<Attr<'ctx>> {
        if let Some(&attribute) = self.cache().attributes.get(text) {
            return Ok(attribute);
        }
        let attribute = scratch::attribute(self.context, text, matches!(slot, Slot::Function))
            .map_err(|reason| Fault::unsupported(format_args!("`{text}` ({reason})")))?;
        self.cache().attributes.insert(text, attribute);
        Ok(attribute)
    }
}
