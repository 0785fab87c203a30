import type { RowWriter } from '@kinroom/solver-worker';
import type { MemberAvatar } from './member-avatar.ts';
import type { MemberState } from './member.ts';

/** Retargets another member on the page, over the row that the worker wrote, so that the page may change their pose. */
export class RedrawnRow {
  private readonly member: MemberState;
  private outfit: { fit: MemberAvatar['rowFit']; writer: RowWriter } | undefined;

  constructor(member: MemberState) {
    this.member = member;
  }

  /** Their pose must be in their platform's space, as the worker has it. */
  write(seconds: number): void {
    const { pose, object, figure, drawing } = this.member;
    if (figure) return;
    const avatar = drawing as MemberAvatar;
    const { palette, rowSize } = avatar.crowd;
    const writer = avatar.upload?.pageWriter() ?? this.outfitWriter(avatar);
    writer.write(pose, palette, object.row * rowSize, true, seconds);
  }

  private outfitWriter({ rowFit: fit, services: { rows } }: MemberAvatar): RowWriter {
    if (this.outfit?.fit !== fit) this.outfit = { fit, writer: rows.createWriter(this.member, fit) };
    if (fit.swings) this.outfit.writer.useSprings(rows.skeleton.springs);
    return this.outfit.writer;
  }
}
