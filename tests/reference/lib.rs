//! A plain bitstream encoder and decoder on `bitstream-io`, which the fast ones are tested and
//! timed against. Both sides turn bytes into the same [`Item`]s and back.
//!
//! ```
//! use dxil_reference::{Item, fast, plain};
//!
//! let items = [Item::Record { abbrev: None, code: 1, operands: vec![2, 3], blob: None }];
//! let items = [&[Item::Block { id: 8, width: 3 }], &items[..], &[Item::End]].concat();
//! assert_eq!(fast::decode(&plain::encode(&items)).unwrap(), items);
//! ```

pub mod fast;
pub mod plain;

use dxil_bitstream::AbbrevOp;

/// The magic number that both encoders write.
pub const MAGIC: [u8; 4] = *b"BC\xc0\xde";

/// One entry of a bitstream.
#[derive(Clone, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "the names are the format's")]
pub enum Item {
    Block { id: u32, width: u32 },
    End,
    Abbrev(Vec<AbbrevOp>),
    Record { abbrev: Option<u32>, code: u32, operands: Vec<u64>, blob: Option<Vec<u8>> },
}

/// Checks that the two decoders agree on `bytes`, and the two encoders on what they decode.
///
/// # Panics
/// If they do not.
pub fn assert_agreement(bytes: &[u8]) {
    match fast::decode(bytes) {
        Ok(items) => {
            assert_eq!(plain::decode(bytes).as_ref(), Some(&items), "the decoders differ");
            assert_eq!(fast::encode(&items), Ok(plain::encode(&items)), "the encoders differ");
        }
        // The plain decoder has no limits.
        Err(error)
            if ["nest more", "expand to", "a count of"]
                .iter()
                .any(|limit| error.cause().contains(limit)) => {}
        Err(error) => {
            assert_eq!(plain::decode(bytes), None, "only the fast decoder fails: {error}")
        }
    }
}
