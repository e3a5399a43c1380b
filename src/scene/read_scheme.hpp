#pragma once

#include "scene/field.hpp"
#include "scene/scene.hpp"

namespace scree {

/// How a scene spells each enum, in the order of its values.
inline const Words scheme_words{"ccp",       "stewart-trinkle", "anitescu-potra",
                                "full-rank", "box-friction",    "trapezoidal"};
inline const Words lcp_solver_words{"lemke", "murty", "block-pivoting"};

/// Reads [lcp], and refuses every setting that the scene's scheme cannot honour. Needs the pairs read.
void read_scheme(const Field& root, Scene& scene);

}  // namespace scree
