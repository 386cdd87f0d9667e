//! Rewriting a container through its typed forms.
