#pragma once

#include <string>

namespace scree {

/// These two are not collective.
std::string version();
std::string commit();

/// Whether this is rank 0, the one that prints. Collective the first time.
bool is_root_rank();

/// Makes the kernels run on a vector target such as "AVX2". Throws InputError, listing those that there are.
void select_simd(const std::string& target);

/// Ends every rank at once. Call it on an exception that is not a scree::Error: the other ranks know nothing
/// of it, and would wait for this one. Not collective.
[[noreturn]] void abort_job(int exit_status);

}  // namespace scree
