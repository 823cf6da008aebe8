export const MAX_DETAIL_CHARS = 1000;
export const MAX_WORD_CHARS = 128;
export const MAX_NAME_CHARS = 512;
/** In one deployment. The work of binding them to a revision grows with the square of their number. */
export const MAX_WORKLOADS = 500;
