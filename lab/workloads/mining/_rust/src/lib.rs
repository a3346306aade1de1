//! Nonce loops around published hash crates, for wasm. `../_wasm.ts` is the other side.

mod cryptonight;
mod shapes;

use std::cell::RefCell;
use std::sync::Arc;

use digest::Digest;
use digest::consts::U64;
use rustdom_x::vm::Vm;
use rustdom_x::{VmMemory, new_vm};

const HEADER_BYTES: usize = 80;

#[unsafe(no_mangle)]
static mut HEADER: [u8; HEADER_BYTES] = [0; HEADER_BYTES];

/// Counts the nonces for which the first word of the hash is below the target.
fn search<H: AsRef<[u8]>>(first: u32, count: u32, target: u32, hash: impl Fn(&[u8]) -> H) -> u32 {
    // SAFETY: there is one thread, and the page writes the header only between calls.
    let mut header = unsafe { HEADER };
    let mut shares = 0;
    for i in 0..count {
        header[HEADER_BYTES - 4..].copy_from_slice(&first.wrapping_add(i).to_le_bytes());
        let word = hash(&header).as_ref().first_chunk().copied();
        shares += u32::from(word.is_some_and(|word| u32::from_le_bytes(word) < target));
    }
    shares
}

/// Exports a nonce loop under each name.
macro_rules! miners {
    ($($name:ident: $hash:expr,)*) => {$(
        #[unsafe(no_mangle)]
        extern "C" fn $name(first: u32, count: u32, target: u32) -> u32 {
            search(first, count, target, $hash)
        }
    )*};
}

miners! {
    autolykos: shapes::autolykos,
    balloon: balloon_hash,
    blake2b: |header| blake2::Blake2b512::digest(header),
    cryptonight: cryptonight::hash,
    equihash: shapes::equihash,
    ethash: shapes::ethash,
    groestl: twice::<groestl::Groestl512>,
    heavyhash: shapes::heavyhash,
    keccak: |header| sha3::Keccak256::digest(header),
    lyra2rev2: |header| lyra2::lyra2rev2::sum(header.to_vec()),
    lyra2rev3: |header| lyra2::lyra2rev3::sum(header.to_vec()),
    progpow: shapes::progpow,
    randomx: randomx_light,
    sha256d: twice::<sha2::Sha256>,
    skein: twice::<skein::Skein512<U64>>,
    streebog: twice::<streebog::Streebog512>,
    tiger: |header| tiger::Tiger::digest(header),
    verthash: shapes::verthash,
    x11: shapes::x11,
    yescrypt: yescrypt_2_mib,
}

fn twice<D: Digest>(header: &[u8]) -> digest::Output<D> {
    D::digest(D::digest(header))
}

fn balloon_hash(header: &[u8]) -> digest::Output<sha2::Sha256> {
    use balloon_hash::{Algorithm, Balloon, Params};
    let params = Params::new(512, 1, 1).expect("the costs are not zero");
    Balloon::<sha2::Sha256>::new(Algorithm::Balloon, params, None)
        .hash(header, &header[..32])
        .expect("one thread is valid for this variant")
}

fn randomx_light(header: &[u8]) -> [u8; 32] {
    thread_local! {
        static VM: RefCell<Vm> = RefCell::new(new_vm(Arc::new(VmMemory::light(b"made-up key"))));
    }
    let hash = VM.with_borrow_mut(|vm| vm.calculate_hash(header));
    hash.as_bytes().try_into().expect("the hash has 32 bytes")
}

fn yescrypt_2_mib(header: &[u8]) -> [u8; 32] {
    let params =
        yescrypt::Params::new(yescrypt::Mode::Rw, 2048, 8, 1).expect("the costs are valid");
    let mut hash = [0; 32];
    yescrypt::yescrypt(header, header, &params, &mut hash).expect("the lengths are valid");
    hash
}
