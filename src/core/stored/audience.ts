import * as v from 'valibot';

const avatars = v.optional(v.array(v.string()));

/** Who of a group may know something, by avatar file: those in `only`, or all if it is not given, less those in `without`. */
export const AudienceSchema = v.object({ only: avatars, without: avatars });

export type Audience = v.InferOutput<typeof AudienceSchema>;
