//! Each system against enumeration, the explanations against their claims, and the file format.

mod cl;
mod examples;
mod naive;
mod random;
mod systems;
mod theorems;
