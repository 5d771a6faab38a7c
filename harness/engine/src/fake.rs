//! A fake substrate.
