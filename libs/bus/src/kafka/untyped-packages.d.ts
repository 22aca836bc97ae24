declare module 'snappyjs' {
  export function uncompress(block: Buffer, maxLength: number): Buffer;
}

declare module 'lz4js' {
  export function decompressBound(frame: Uint8Array): number;
  export function decompress(frame: Uint8Array): Uint8Array;
}

declare module 'kafkajs/src/network/requestQueue/index.js' {
  export default class RequestQueue {
    pending: unknown[];
    scheduleCheckPendingRequests(): void;
  }
}

declare module 'kafkajs/src/broker/index.js' {
  export default class Broker {
    fetch(
      request: unknown,
    ): Promise<{ responses: { partitions: import('./aborted-transactions').FetchedPartition[] }[] }>;
  }
}

declare module 'kafkajs/src/protocol/requests/createTopics/v3/response.js' {
  const response: {
    parse: (response: { topicErrors: { topic: string; errorMessage: string | null }[] }) => Promise<unknown>;
  };
  export default response;
}
