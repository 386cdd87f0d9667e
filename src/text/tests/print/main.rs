//! The printer, against DXC's listings and on hostile modules.

mod listings;
