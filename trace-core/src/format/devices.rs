//! What each call of a GPU's runtime and each kernel does, by its name. Every reader uses this one table.

use crate::model::Role;

/// Whether a name has the form of a call of CUDA, HIP or OpenCL, such as `cudaMemcpy` or `cuLaunchKernel`.
pub fn is_call(name: &str) -> bool {
    let rests = ["cuda", "cu", "hip", "cl"].into_iter().filter_map(|prefix| name.strip_prefix(prefix));
    rests.into_iter().any(|rest| rest.starts_with(|it: char| it.is_ascii_uppercase()))
}

/// Without the version that CUPTI adds, as in `cudaMemcpy_v3020`.
pub fn call_name(name: &str) -> &str {
    let is_version = |digits: &str| digits.len() > 1 && digits.bytes().all(|it| it.is_ascii_digit());
    name.rsplit_once("_v").filter(|(_, digits)| is_version(digits)).map_or(name, |(call, _)| call)
}

pub fn role_of_call(name: &str) -> Role {
    let name = name.to_ascii_lowercase();
    let has = |words: &[&str]| words.iter().any(|word| name.contains(word));
    match () {
        () if has(&["synchronize", "clfinish", "clwaitforevents"]) => Role::DeviceSync,
        () if has(&["memcpy"]) && !has(&["async"]) => Role::Copy,
        () if has(&["launch", "memcpy", "memset", "clenqueue"]) => Role::Launch,
        // Freeing a device's memory first waits for all its work.
        () if ["cudafree", "hipfree", "cumemfree", "cumemfree_v2"].contains(&&*name) => Role::DeviceSync,
        () => Role::Runtime,
    }
}

/// The classes are those of Holistic Trace Analysis, so that the sums can be compared.
pub fn role_of_kernel(name: &str) -> Role {
    match () {
        () if name.strip_prefix("nccl").is_some_and(|rest| rest.contains("Kernel")) => Role::GroupCollective,
        () if name.contains("Memcpy") || name.starts_with("Memset") || name.starts_with("dma") => Role::Copy,
        () if name.contains("Sync") => Role::Synchronise,
        () => Role::Compute,
    }
}

/// A C++ name as its programmer wrote it.
pub fn demangled(name: &str) -> String {
    let symbol = name.starts_with("_Z").then(|| cpp_demangle::Symbol::new(name).ok()).flatten();
    symbol.and_then(|it| it.demangle().ok()).unwrap_or_else(|| name.to_owned())
}

#[test]
fn calls_and_kernels_get_their_roles_and_plain_names() {
    let calls = ["cudaMemcpy", "cudaMemcpyAsync", "hipGraphLaunch", "cuCtxSynchronize", "cudaFree", "cudaFreeAsync"];
    let roles = [Role::Copy, Role::Launch, Role::Launch, Role::DeviceSync, Role::DeviceSync, Role::Runtime];
    assert_eq!(calls.map(role_of_call), roles);
    assert_eq!(["cudaMemcpy_v3020", "cuMemcpy_v2"].map(call_name), ["cudaMemcpy", "cuMemcpy_v2"]);
    assert_eq!(["cuInit", "cutlass_launch"].map(is_call), [true, false]);
    assert_eq!(["ncclDevKernel_Generic", "gemm"].map(role_of_kernel), [Role::GroupCollective, Role::Compute]);
    assert_eq!(["_Z4copyPfi", "_Zbroken"].map(demangled), ["copy(float*, int)", "_Zbroken"]);
}
