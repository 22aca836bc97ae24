/** Apart from the layout, which loads the whole bus, and from the topic's reader, which every command loads. */
export const CHECKPOINTS_TOPIC = 'checkpoints';
