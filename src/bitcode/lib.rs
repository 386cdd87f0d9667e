//! DXIL modules to and from LLVM 3.7 bitcode, byte for byte as DXC writes it.
