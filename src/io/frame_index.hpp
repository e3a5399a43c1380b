#pragma once

#include <vector>

#include "io/frame.hpp"
#include "io/run_folder.hpp"

namespace scree {

/// Replaces frames.xdmf, which shows the frames to ParaView as one time series. On one rank.
void write_frame_index(const RunFolder& folder, const std::vector<FrameEntry>& frames);

}  // namespace scree
