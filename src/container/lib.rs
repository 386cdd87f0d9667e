//! The DXBC container: parts, digest, signatures, root signatures and PDB files.
