#pragma once

#include <string>
#include <vector>

namespace scree {

/// The vector target that the kernels run on, such as "AVX2" or "AVX-512".
std::string simd_target();

/// The targets that this processor and this build both have, best first.
std::vector<std::string> available_simd_targets();

/// Makes the kernels run on one of those. Throws InputError for any other name.
void use_simd_target(const std::string& name);

}  // namespace scree
