#include "scene/plain_contact.hpp"

namespace scree {

std::optional<std::string> beyond_plain_contact(const Scene& scene) {
  std::vector<std::pair<const char*, bool>> uses{{"[[joint]]", !scene.joints.empty()},
                                                 {"[[spring]]", !scene.springs.empty()},
                                                 {"[[load]]", !scene.loads.empty()}};
  for (const ContactProperties& contact : scene.contacts) {
    if (!contact.is_plain()) {
      uses.insert(uses.end(), {{"static_friction", contact.static_friction > contact.friction},
                               {"restitution", contact.restitution != 0},
                               {"rolling_friction", contact.rolling_friction != 0},
                               {"spinning_friction", contact.spinning_friction != 0},
                               {"cohesion", contact.cohesion != 0},
                               {"stiffness", contact.stiffness != never},
                               {"tangential_stiffness", true}});
    }
  }
  for (const auto& [key, used] : uses) {
    if (used) {
      return key;
    }
  }
  return std::nullopt;
}

}  // namespace scree
