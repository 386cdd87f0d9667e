//! The DXIL listing, printed as DXC prints it and parsed back.
