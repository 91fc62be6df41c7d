//! An aggregate's states: how they are held, how they travel between workers, and how they are stored.

mod codec;
mod layout;
mod stored;
mod survey;
mod table;

pub use self::codec::{
    ByBytes, ByteForm, Converted, FieldsFallback, OldState, SerdeFallback, by_fields, by_serde,
};
pub(crate) use self::layout::Layout;
pub(crate) use self::stored::StoredForm;
pub(crate) use self::table::PartialRows;
pub use self::table::{States, migration, states};
