//! Compiles only if nothing under `dxil` links `std`, whose panic handler would clash with this one.
#![no_std]

extern crate dxil;

#[panic_handler]
fn panic(_: &core::panic::PanicInfo<'_>) -> ! {
    loop {}
}
