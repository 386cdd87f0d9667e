use alloc::borrow::Cow;
use alloc::vec::Vec;

use zerocopy::IntoBytes;

use crate::container::{HEADER_SIZE, Header, PART_HEADER_SIZE};
use crate::wire::{fit, put_words};
use crate::{Container, DigestState, Error, FourCc};

/// Assembles a container from parts, which stay borrowed until they are replaced.
///
/// Offsets, sizes and the digest are settled by [`to_bytes`](Self::to_bytes). A builder made from a
/// [`Container`] keeps its gaps, trailing bytes and [`DigestState`]: a signed one is signed anew.
///
/// ```
/// use dxil_container::{Container, ContainerBuilder, DigestState, FourCc};
///
/// let mut builder = ContainerBuilder::new();
/// builder.set(FourCc::PRIV, b"build 1234").set_digest_state(DigestState::Bypass);
/// let bytes = builder.to_bytes()?;
/// assert_eq!(Container::parse(&bytes)?.require(FourCc::PRIV)?.data(), b"build 1234");
/// # Ok::<(), dxil_container::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct ContainerBuilder<'a> {
    minor_version: u16,
    entries: Vec<Entry<'a>>,
    /// Bytes after the last part, inside the declared size.
    slack: Cow<'a, [u8]>,
    trailing: Cow<'a, [u8]>,
    digest: Intent<'a>,
}

#[derive(Clone, Debug)]
struct Entry<'a> {
    /// Bytes before the part's header; some writers align their parts.
    gap: Cow<'a, [u8]>,
    code: FourCc,
    data: Cow<'a, [u8]>,
}

/// Finding a container's state costs a hash, so it waits until the state is known to matter.
#[derive(Clone, Copy, Debug)]
enum Intent<'a> {
    State(DigestState),
    SameAs(Container<'a>),
}

impl<'a> ContainerBuilder<'a> {
    /// An unsigned container with no parts.
    pub fn new() -> Self {
        Self {
            minor_version: 0,
            entries: Vec::new(),
            slack: Cow::default(),
            trailing: Cow::default(),
            digest: Intent::State(DigestState::Unsigned),
        }
    }

    /// The code and payload of each part, in order.
    pub fn parts(&self) -> impl ExactSizeIterator<Item = (FourCc, &[u8])> {
        self.entries.iter().map(|entry| (entry.code, &*entry.data))
    }

    /// The same, for replacing payloads in place.
    pub fn parts_mut(&mut self) -> impl ExactSizeIterator<Item = (FourCc, &mut Cow<'a, [u8]>)> {
        self.entries.iter_mut().map(|entry| (entry.code, &mut entry.data))
    }

    /// The payload of the first part with this code.
    pub fn part(&self, code: FourCc) -> Option<&[u8]> {
        self.position(code).map(|index| &*self.entries[index].data)
    }

    /// The index of the first part with this code.
    pub fn position(&self, code: FourCc) -> Option<usize> {
        self.entries.iter().position(|entry| entry.code == code)
    }

    /// Replaces the first part with this code. A new part goes where DXC's container builder puts
    /// it: at the end, ahead of PRIV.
    pub fn set(&mut self, code: FourCc, data: impl Into<Cow<'a, [u8]>>) -> &mut Self {
        match self.position(code) {
            Some(index) => {
                self.entries[index].data = data.into();
                self
            }
            None => self.insert(self.position(FourCc::PRIV).unwrap_or(usize::MAX), code, data),
        }
    }

    /// Adds a part at the end, even if there is one with this code.
    pub fn push(&mut self, code: FourCc, data: impl Into<Cow<'a, [u8]>>) -> &mut Self {
        self.insert(usize::MAX, code, data)
    }

    /// Adds a part before the one at `index`, or at the end if there are not that many.
    pub fn insert(
        &mut self,
        index: usize,
        code: FourCc,
        data: impl Into<Cow<'a, [u8]>>,
    ) -> &mut Self {
        let entry = Entry { gap: Cow::default(), code, data: data.into() };
        self.entries.insert(index.min(self.entries.len()), entry);
        self
    }

    /// Removes every part with this code, and says whether there was one.
    pub fn remove(&mut self, code: FourCc) -> bool {
        let before = self.entries.len();
        self.entries.retain(|entry| entry.code != code);
        self.entries.len() != before
    }

    /// What the digest will say.
    pub fn digest_state(&self) -> DigestState {
        match self.digest {
            Intent::State(state) => state,
            Intent::SameAs(original) => original.digest_state(),
        }
    }

    /// Chooses what the digest will say.
    pub fn set_digest_state(&mut self, state: DigestState) -> &mut Self {
        self.digest = Intent::State(state);
        self
    }

    /// Copies whatever is still borrowed.
    pub fn into_owned(self) -> ContainerBuilder<'static> {
        let own = |bytes: Cow<'_, [u8]>| Cow::Owned(bytes.into_owned());
        let own_entry = |Entry { gap, code, data }| Entry { gap: own(gap), code, data: own(data) };
        ContainerBuilder {
            minor_version: self.minor_version,
            digest: Intent::State(self.digest_state()),
            entries: self.entries.into_iter().map(own_entry).collect(),
            slack: own(self.slack),
            trailing: own(self.trailing),
        }
    }

    /// Lays the container out. This fails only if it would reach 4 GiB.
    pub fn to_bytes(&self) -> Result<Vec<u8>, Error> {
        let table_end = HEADER_SIZE + 4 * self.entries.len();
        let span = |entry: &Entry<'_>| entry.gap.len() + PART_HEADER_SIZE + entry.data.len();
        let spans = self.entries.iter().map(span);
        let size = spans.fold(table_end + self.slack.len(), usize::saturating_add);
        let header = Header {
            magic: Container::MAGIC,
            digest: [0; 16],
            version: [1.into(), self.minor_version.into()],
            size: fit::<u32>(size, "the container")?.into(),
            part_count: (self.entries.len() as u32).into(),
        };

        let mut out = Vec::with_capacity(size + self.trailing.len());
        out.extend_from_slice(header.as_bytes());
        let mut end = table_end;
        for entry in &self.entries {
            put_words(&mut out, &[(end + entry.gap.len()) as u32]);
            end += span(entry);
        }
        for entry in &self.entries {
            out.extend_from_slice(&entry.gap);
            out.extend_from_slice(&entry.code.to_bytes());
            put_words(&mut out, &[entry.data.len() as u32]);
            out.extend_from_slice(&entry.data);
        }
        out.extend_from_slice(&self.slack);
        self.digest_state().store(&mut out);
        out.extend_from_slice(&self.trailing);
        Ok(out)
    }
}

impl Default for ContainerBuilder<'_> {
    fn default() -> Self {
        Self::new()
    }
}

impl<'a> From<Container<'a>> for ContainerBuilder<'a> {
    fn from(container: Container<'a>) -> Self {
        let bytes = container.bytes();
        let mut end = container.table_end();
        let entries = container.parts().map(|part| {
            let gap = &bytes[end..part.offset() - PART_HEADER_SIZE];
            end = part.end();
            Entry { gap: gap.into(), code: part.code(), data: part.data().into() }
        });
        Self {
            minor_version: container.version().1,
            entries: entries.collect(),
            slack: bytes[end..].into(),
            trailing: container.trailing_bytes().into(),
            digest: Intent::SameAs(container),
        }
    }
}
