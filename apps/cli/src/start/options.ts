export interface StartOptions {
  demo?: boolean;
  kubeconfig?: string;
  context?: string;
}
