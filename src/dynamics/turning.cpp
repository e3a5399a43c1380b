#include "dynamics/turning.hpp"

#include "tiles/shaped_body.hpp"

namespace scree {

void turn_sphere(Body& body, double step) {
  body.orientation = turned(body.orientation, step * body.angular_velocity);
}

void turn_shaped_body(Body& body, const Row<double>& net, const StepContext& context) {
  const MassProperties& properties = solid_of(body, *context.scene).properties;
  const Vec3 angular_velocity = context.angular_velocity(body, gyration_of(body, *context.scene), net);
  const Rotation end =
      turn_freely({body.orientation, angular_velocity}, properties.axes, properties.moments, context.step);
  body.orientation = end.orientation;
  body.angular_velocity = end.angular_velocity;
}

double twice_spin_energy_of_shape(const Body& body, const Scene& scene) {
  return body.mass * squared_norm(gyration_of(body, scene).spin(body.angular_velocity));
}

}  // namespace scree
