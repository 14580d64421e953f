//! Sablon fits in with what the host already has, changes little, and undoes it on purge.

mod account;
mod doctor;
mod firewalls;
mod https;
mod limits;
mod purge;
mod uplink;
