import { Joints, quat, seatDepth, smoothstep, vec3, type Pose, type Seat } from '@kinroom/core';
import { placeHand } from '../solve/ik/reach.ts';
import { Placement } from '../solve/sample.ts';
import { handOnThigh, seatLegs, seatTrunk, seatedHead, seatedHips } from '../solve/seat/posture.ts';
import { placeSeat } from '../solve/seat/seat-sample.ts';

/** In depths of the hips over the seat: between these distances from their seated place, they count as seated. */
const [OFF_SEAT, ON_SEAT] = [4.5, 0.5];
/** A place this near the seat, in the same unit, is that of someone on it. */
const PLACE_ON_SEAT = 2.5;

const joints = new Joints();
const end = new Placement();
const point = vec3.create();
const turn = quat.create();
const form = { height: 0, footRest: 0, back: 0 };

/**
 * Another member's seat, as it bears on their poses. The room tells of a seat well before the poses that are on it
 * are shown, so all goes by where a pose is, and nothing by time.
 */
export class RemoteSeat {
  private readonly seat: Seat;
  private readonly placement: Placement;

  constructor(seat: Seat) {
    this.seat = seat;
    this.placement = placeSeat(new Placement(), seat);
  }

  /** Sets `pose.seated`, which the wire does not carry. */
  mark(pose: Pose): void {
    if (pose.platform !== this.seat.platform) return;
    const { position, rotation } = this.placement;
    const { scale } = pose;
    vec3.scale(point, seatedHips(point, turn, pose.shape, this.seat.back), scale);
    const gap = vec3.distance(vec3.transform(point, position, rotation, point), pose.hips);
    pose.seated = smoothstep(OFF_SEAT, ON_SEAT, gap / (scale * seatDepth(pose.shape)));
  }

  /** Seats a pose that was made up for the `place` tier, if that place is the seat's. */
  sitAtPlace(pose: Pose): void {
    const { seat, placement } = this;
    const { shape, scale } = pose;
    const gap = vec3.flatDistance(pose.hips, placement.position) / (scale * seatDepth(shape));
    if (pose.platform !== seat.platform || gap > PLACE_ON_SEAT) return;
    form.height = seat.height / scale;
    form.footRest = seat.footRest / scale;
    pose.scale = 1;
    seatedHead(end.position, shape, seat.back);
    quat.copy(end.rotation, quat.IDENTITY);
    seatTrunk(pose, joints, end, seat.back);
    seatLegs(pose, joints, form);
    for (let side = 0; side < 2; side++) {
      handOnThigh(end, point, pose, joints, side);
      placeHand(pose, joints, side, end, point);
    }
    pose.resize(scale).transform(placement.position, placement.rotation);
  }
}
