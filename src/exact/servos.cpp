#include "exact/servos.hpp"

#include <algorithm>

#include "solver/braking.hpp"

namespace scree::exact {
namespace {

Mobility mobility_of(const Member& member, const Quaternion& orientation) {
  Mobility mobility;
  for (int k = 0; k < 3 && member.is_free(); ++k) {
    mobility.linear = 1 / member.mass;
    mobility.axes[k] = rotate(orientation * member.principal_axes, mobility.axes[k]);
    mobility.angular[k] = 1 / member.moments[k];
  }
  return mobility;
}

RowEnds row_ends(const Ends& ends) {
  return {static_cast<std::uint32_t>(ends[0]), static_cast<std::uint32_t>(ends[1])};
}

Linkage linkage_of(const Cluster& cluster) {
  Linkage linkage;
  for (std::size_t i = 0; i < cluster.members.size(); ++i) {
    const Member& member = cluster.members[i];
    const Pose& pose = cluster.start.motions[i].pose;
    linkage.parts.push_back({pose, mobility_of(member, pose.orientation), member.radius});
  }
  for (const Link& link : cluster.links) {
    linkage.joints.push_back(
        {&cluster.scene->joints[link.index], link.joint, row_ends(link.ends), link.last});
  }
  for (const Tie& tie : cluster.ties) {
    linkage.springs.push_back({tie.spring, row_ends(tie.ends)});
  }
  return linkage;
}

}  // namespace

void plan_braking(Cluster& cluster) {
  std::vector<double> lags;
  for (const Link& link : cluster.links) {
    const JointSpec& spec = cluster.scene->joints[link.index];
    lags.push_back(
        spec.motor && is_servo(spec) ? spec.motor->target.at(cluster.start.time) - link.last.position : 0);
  }
  if (std::ranges::count(lags, 0) == std::ssize(lags)) {
    return;
  }
  const std::vector<double> mobilities = braking_mobilities(linkage_of(cluster), lags, cluster.step());
  for (std::size_t place = 0; place < lags.size(); ++place) {
    cluster.links[place].braking_mobility = mobilities[place];
  }
}

}  // namespace scree::exact
