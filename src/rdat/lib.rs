//! The runtime data part (RDAT) of DXIL libraries.
