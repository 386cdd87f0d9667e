//! What a listing shows only in comments, and so loses without a base.

use dxil_shader::{DxilModule, has_debug_info};

/// A warning that names what the header has and the module lacks.
pub(super) fn find(listing: &[u8], DxilModule { module, metadata }: &DxilModule) -> Option<String> {
    let lines = listing
        .split(|byte| matches!(byte, b'\n' | b'\r'))
        .map(<[u8]>::trim_ascii)
        .filter(|line| !line.is_empty());
    let header = lines.map_while(|line| line.strip_prefix(b";"));
    let shows =
        |start: &str| header.clone().any(|line| line.trim_ascii().starts_with(start.as_bytes()));

    let table = header.clone().skip_while(|line| line.trim_ascii() != b"Resource Bindings:");
    let mut rows = table.skip(4).take_while(|row| !row.is_empty());
    let shows_names = rows.any(|row| row.get(1).is_some_and(|byte| !byte.is_ascii_whitespace()));

    let has_names = metadata.resources.iter().any(|resource| !resource.name.is_empty());
    let shows_layouts = header.clone().any(|line| line.windows(9).any(|word| word == b"; Offset:"));
    let lost = [
        ("subobjects", shows("Subobjects:") && metadata.subobjects.is_empty()),
        ("resource names", shows_names && !has_names),
        ("buffer layouts", shows_layouts && metadata.struct_annotations.is_empty()),
        ("the debug name", shows("shader debug name:") && !has_debug_info(module)),
    ];
    let lost: Vec<_> = lost.into_iter().filter_map(|(what, lost)| lost.then_some(what)).collect();
    (!lost.is_empty()).then(|| {
        format!(
            "without a base, the result lacks what the listing has only in comments: {}",
            lost.join(", ")
        )
    })
}
