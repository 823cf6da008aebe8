import { useId, type InputHTMLAttributes, type ReactNode } from 'react';

interface FieldProps {
  label: string;
  value: string;
  onChange: (value: string) => void;
  hint?: string;
}

type TextFieldProps = FieldProps & Pick<InputHTMLAttributes<HTMLInputElement>, 'required' | 'placeholder'>;

export function TextField({ label, hint, onChange, ...input }: TextFieldProps): ReactNode {
  return (
    <Labelled label={label} hint={hint}>
      {(ids) => (
        <input {...ids} {...input} spellCheck={false} onChange={(event) => onChange(event.target.value)} />
      )}
    </Labelled>
  );
}

export function SelectField({
  label,
  hint,
  value,
  onChange,
  options,
}: FieldProps & { options: [value: string, text: string][] }): ReactNode {
  return (
    <Labelled label={label} hint={hint}>
      {(ids) => (
        <select {...ids} value={value} onChange={(event) => onChange(event.target.value)}>
          {options.map(([option, text]) => (
            <option key={option} value={option}>
              {text}
            </option>
          ))}
        </select>
      )}
    </Labelled>
  );
}

interface LabelledProps extends Pick<FieldProps, 'label' | 'hint'> {
  children: (ids: { id: string; 'aria-describedby'?: string }) => ReactNode;
}

export function Labelled({ label, hint, children }: LabelledProps): ReactNode {
  const id = useId();
  return (
    <div className="field">
      <label htmlFor={id}>{label}</label>
      {children({ id, 'aria-describedby': hint && `${id}-hint` })}
      {hint && (
        <small id={`${id}-hint`} className="muted">
          {hint}
        </small>
      )}
    </div>
  );
}
